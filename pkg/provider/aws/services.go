package aws

import "strings"

// The hosted zones of the global services.
const (
	cloudFrontZone        = "Z2FDTNDATAQYW2"
	globalAcceleratorZone = "Z2BJ6XQ5FK7U4H"
)

// serviceZone returns the hosted zone of the AWS service that host belongs to, or "".
func serviceZone(host string) string {
	switch {
	case strings.HasSuffix(host, ".cloudfront.net"):
		return cloudFrontZone
	case strings.HasSuffix(host, ".awsglobalaccelerator.com"):
		return globalAcceleratorZone
	}
	rest, ok := strings.CutSuffix(strings.TrimSuffix(host, ".cn"), ".amazonaws.com")
	if !ok {
		return ""
	}
	labels := strings.Split(rest, ".")
	if len(labels) < 3 {
		return ""
	}
	// One of the last two labels names the service, and the other the region.
	first, second := labels[len(labels)-2], labels[len(labels)-1]
	switch {
	case second == "elb":
		return zonesOf(first).applicationBalancer
	case first == "elb":
		return zonesOf(second).networkBalancer
	case second == "vpce":
		return zonesOf(first).vpcEndpoint
	case first == "execute-api":
		return zonesOf(second).apiGateway
	}
	return ""
}

// regionZones are the hosted zones of one region's services. Classic load balancers share that of
// application load balancers.
type regionZones struct{ applicationBalancer, networkBalancer, vpcEndpoint, apiGateway string }

func zonesOf(region string) regionZones {
	switch region {
	case "af-south-1":
		return regionZones{"Z268VQBMOI5EKX", "Z203XCE67M25HM", "Z09302161J80N9A7UTP7U", "Z2DHW2332DAMTN"}
	case "ap-east-1":
		return regionZones{"Z3DQVH9N71FHZ0", "Z12Y7K3UBGUAD1", "Z2LIHJ7PKBEMWN", "Z3FD1VL90ND7K5"}
	case "ap-east-2":
		return regionZones{"Z02789141MW7T1WBU19PO", "Z09176273OC2HWIAUNYW", "Z09379811HWP0POAUWVN3", "Z02909591O7FG9Q56HWB1"}
	case "ap-northeast-1":
		return regionZones{"Z14GRHDCWA56QT", "Z31USIVHYNEOWT", "Z2E726K9Y6RL4W", "Z1YSHQZHG15GKL"}
	case "ap-northeast-2":
		return regionZones{"ZWKZPGTI48KDX", "ZIBE1TIR4HY56", "Z27UANNT0PRK1T", "Z20JF4UZKIW1U8"}
	case "ap-northeast-3":
		return regionZones{"Z5LXEXXYW11ES", "Z1GWIQ4HH19I5X", "Z376B5OMM2JZL2", ""}
	case "ap-south-1":
		return regionZones{"ZP97RAFLXTNZK", "ZVDDRBQ08TROA", "Z2KVTB3ZLFM7JR", "Z3VO1THU9YC4UR"}
	case "ap-south-2":
		return regionZones{"Z0173938T07WNTVAEPZN", "Z0711778386UTO08407HT", "Z0952991RWSF5AHIQDIY", ""}
	case "ap-southeast-1":
		return regionZones{"Z1LMS91P8CMLE5", "ZKVM4W9LS7TM", "Z18LLCSTV4NVNL", "ZL327KTPIQFUL"}
	case "ap-southeast-2":
		return regionZones{"Z1GM3OXH4ZPM65", "ZCT6FZBF4DROD", "ZDK2GCRPAFKGO", "Z2RPCDW04V8134"}
	case "ap-southeast-3":
		return regionZones{"Z08888821HLRG5A9ZRTER", "Z01971771FYVNCOVWJU1G", "Z03881013RZ9BYYZO8N5W", ""}
	case "ap-southeast-4":
		return regionZones{"Z09517862IB2WZLPXG76F", "Z01156963G8MIIL7X90IV", "Z07508191CO1RNBX3X3AU", ""}
	case "ap-southeast-5":
		return regionZones{"Z06010284QMVVW7WO5J", "Z026317210H9ACVTRO6FB", "", ""}
	case "ap-southeast-6":
		return regionZones{"Z023301818UFJ50CIO0MV", "Z01392953RKV2Q3RBP0KU", "", ""}
	case "ap-southeast-7":
		return regionZones{"Z0390008CMBRTHFGWBCB", "Z054363131YWATEMWRG5L", "", ""}
	case "ca-central-1":
		return regionZones{"ZQSVJUPU6J1EY", "Z2EPGBW3API2WT", "ZRCXCF510Y6P9", "Z19DQILCV0OWEC"}
	case "ca-west-1":
		return regionZones{"Z06473681N0SF6OS049SD", "Z02754302KBB00W2LKWZ9", "", ""}
	case "cn-north-1":
		return regionZones{"Z1GDH35T77C1KE", "Z3QFB96KMJ7ED6", "", ""}
	case "cn-northwest-1":
		return regionZones{"ZM7IZAIOVVDZF", "ZQEIKTCZ8352D", "", ""}
	case "eu-central-1":
		return regionZones{"Z215JYRZR1TBD5", "Z3F0SRJ5LGBH90", "Z273ZU8SZ5RJPC", "Z1U9ULNL0V5AJ3"}
	case "eu-central-2":
		return regionZones{"Z06391101F2ZOEP8P5EB3", "Z02239872DOALSIDCX66S", "Z045369019J4FUQ4S272E", ""}
	case "eu-north-1":
		return regionZones{"Z23TAZ6LKFMNIO", "Z1UDT6IFJ4EJM", "Z3OWWK6JFDEDGC", "Z3UWIKFBOOGXPP"}
	case "eu-south-1":
		return regionZones{"Z3ULH7SSC9OV64", "Z23146JA1KNAFP", "Z2A5FDNRLY7KZG", "Z3BT4WSQ9TDYZV"}
	case "eu-south-2":
		return regionZones{"Z0956581394HF5D5LXGAP", "Z1011216NVTVYADP1SSV", "Z014396544HENR57XQCJ", "Z02499852UI5HEQ5JVWX3"}
	case "eu-west-1":
		return regionZones{"Z32O12XQLNTSW2", "Z2IFOLAFXWLO4F", "Z38GZ743OKFT7T", "ZLY8HYME6SFDD"}
	case "eu-west-2":
		return regionZones{"ZHURV8PSTC4K8", "ZD4D7Y8KGAS4G", "Z7K1066E3PUKB", "ZJ5UAJN8Y3Z2Q"}
	case "eu-west-3":
		return regionZones{"Z3Q77PNBQS71R4", "Z1CMS0P5QUZ6D5", "Z1DWHTMFP0WECP", "Z3KY65QIEKYHQQ"}
	case "il-central-1":
		return regionZones{"Z09170902867EHPV2DABU", "Z0313266YDI6ZRHTGQY4", "", ""}
	case "me-central-1":
		return regionZones{"Z08230872XQRWHG2XF6I", "Z00282643NTTLPANJJG2P", "Z07122992YCEUCB9A9570", "Z08780021BKYYY8U0YHTV"}
	case "me-south-1":
		return regionZones{"ZS929ML54UICD", "Z3QSRYVP46NYYV", "Z3B95P3VBGEQGY", "Z20ZBPC0SS8806"}
	case "mx-central-1":
		return regionZones{"Z023552324OKD1BB28BH5", "Z02031231H3ID6HYJ9A7U", "", ""}
	case "sa-east-1":
		return regionZones{"Z2P70J7HTTTPLU", "ZTK26PT1VY4CU", "Z2LXUWEVLCVZIB", "ZCMLWB8V5SYIT"}
	case "us-east-1":
		return regionZones{"Z35SXDOTRQ7X7K", "Z26RNL4JYFTOTI", "Z7HUB22UULQXV", "Z1UJRXOUMOOFQ8"}
	case "us-east-2":
		return regionZones{"Z3AADJGX6KTTL2", "ZLMOA37VPKANP", "ZC8PG0KIFKBRI", "ZOJJZC49E0EPZ"}
	case "us-gov-east-1":
		return regionZones{"Z166TLBEWOO7G0", "Z1ZSMQQ6Q24QQ8", "Z2MU5TEIGO9WXB", "Z3SE9ATJYCRCZJ"}
	case "us-gov-west-1":
		return regionZones{"Z33AYJ8TM3BH4J", "ZMG1MZ2THAWF1", "Z12529ZODG2B6H", "Z1K6XKP9SAGWDV"}
	case "us-west-1":
		return regionZones{"Z368ELLRRE2KJ0", "Z24FKFUX50B4VW", "Z12I86A8N7VCZO", "Z2MUQ32089INYE"}
	case "us-west-2":
		return regionZones{"Z1H1FL5HABSF5", "Z18D5FSROUN65G", "Z1YSA3EXCYUU9Z", "Z2OJLYMUO9EFXC"}
	}
	return regionZones{}
}
