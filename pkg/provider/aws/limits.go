package aws

import (
	"cmp"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// limit bounds the sum of cost over all the sets that a batch deletes or creates.
func limit(configured, most int, cost func(*endpoint.Record) int) provider.Limit {
	return provider.Limit{Max: min(cmp.Or(configured, most), most), Cost: func(change endpoint.Change) (sum int) {
		for _, edit := range stored.Swaps(change) {
			if edit.Old != nil {
				sum += cost(edit.Old)
			}
			if edit.New != nil {
				sum += cost(edit.New)
			}
		}
		return sum
	}}
}

// valueBytes returns an upper bound on the size of r's values in a request. If r has a token, the
// values are sent as the token spells them, which may be longer.
func valueBytes(r *endpoint.Record) (sum int) {
	for _, value := range stored.AsExternalDNS(r.Type, r.Values) {
		sum += len(value)
	}
	return max(sum, len(r.Token))
}
