package pdns

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// contentOf returns a value as PowerDNS itself would print it. The API refuses any other spelling.
func contentOf(recordType, value string) string {
	switch {
	case recordType == typeAlias:
		return rdata.ZoneFile(endpoint.RecordTypeCNAME, value)
	case stored.IsServiceBinding(recordType):
		return bindingContent(value)
	}
	return rdata.ZoneFile(recordType, value)
}

// bindingContent spells an HTTPS or SVCB value. One that cannot be read is left for the server to refuse.
func bindingContent(value string) string {
	rr, err := rdata.ToRR(endpoint.RecordTypeSVCB, value)
	if err != nil {
		return value
	}
	binding := rr.(*dns.SVCB)
	fields := []string{fmt.Sprint(binding.Priority), binding.Target}
	for _, parameter := range binding.Value {
		name := keyName(parameter.Key())
		switch parameter := parameter.(type) {
		case *dns.SVCBMandatory:
			var names []string
			for _, key := range parameter.Code {
				names = append(names, keyName(key))
			}
			fields = append(fields, name+"="+strings.Join(names, ","))
		case *dns.SVCBNoDefaultAlpn:
			fields = append(fields, name)
		case *dns.SVCBAlpn, *dns.SVCBPort, *dns.SVCBIPv4Hint, *dns.SVCBIPv6Hint:
			fields = append(fields, name+"="+parameter.String())
		default:
			fields = append(fields, name+`="`+parameter.String()+`"`)
		}
	}
	return strings.Join(fields, " ")
}

// keyName gives the keys that came after RFC 9460 by number, since PowerDNS 4 has no names for them.
func keyName(key dns.SVCBKey) string {
	if key > dns.SVCB_IPV6HINT {
		return fmt.Sprintf("key%d", key)
	}
	return key.String()
}

var (
	dohPathKey = regexp.MustCompile(`\bkey7\b`)
	ohttpKey   = regexp.MustCompile(`\bkey8\b`)
)

// valueOf gives those keys their names again, without which the value could not be parsed.
func valueOf(recordType, content string) string {
	if !stored.IsServiceBinding(recordType) {
		return content
	}
	fields := strings.SplitN(content, " ", 3)
	if len(fields) == 3 {
		fields[2] = dohPathKey.ReplaceAllString(fields[2], dns.SVCB_DOHPATH.String())
		fields[2] = ohttpKey.ReplaceAllString(fields[2], dns.SVCB_OHTTP.String())
	}
	return strings.Join(fields, " ")
}
