package azure

import "github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"

const maxQuotaShare = 10_000

// managerBuckets are Resource Manager's, which all the zones of a subscription draw on.
type managerBuckets struct{ reads, writes, deletes pace.Draw }

func newManagerBuckets(share float64) managerBuckets {
	// A little is left over, since requests do not arrive as evenly as they leave.
	share *= 0.9
	bucket := func(perSecond, burst float64) pace.Draw { return pace.Bucket(perSecond*share, int(burst*share)) }
	return managerBuckets{reads: bucket(25, 250), writes: bucket(10, 200), deletes: bucket(10, 200)}
}

// perMinute returns a bucket that gives out no more than its share of limit in any minute: a fifth
// at once, and the rest evenly.
func perMinute(limit, share float64) pace.Draw {
	return pace.Bucket(limit*share*0.8/60, int(limit*share*0.2))
}
