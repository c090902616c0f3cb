package aws

import "golang.org/x/time/rate"

// Unpace lets p send as fast as it can, for tests that run on the real clock.
func (p *Provider) Unpace() {
	for _, a := range p.accounts {
		a.requests.Bucket.SetLimit(rate.Inf)
		a.changes.Bucket.SetLimit(rate.Inf)
	}
}
