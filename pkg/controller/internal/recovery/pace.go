package recovery

import (
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// A rejection is cheap and says that the provider works, so many may follow each other. Any other
// failure may be an outage or a rate limit, so soon there are seconds between two.
const (
	freeRejections    = 500
	afterRejection    = 20 * time.Millisecond
	freeUnclear       = 8
	firstAfterUnclear = 250 * time.Millisecond
	mostAfterUnclear  = 3 * time.Second
)

// A single pass gives up after so many failures in a row. For rejections that holds only while the
// zone has accepted nothing at all.
const (
	hopelessUnclear    = 25
	hopelessRejections = 1500
)

// pace slows the retries of a zone down while they keep failing.
type pace struct {
	// rejections and unclear count the failures since the last success.
	rejections, unclear int
	everSucceeded       bool
	notBefore           time.Time
}

func (p *pace) succeeded() { *p = pace{everSucceeded: true} }

func (p *pace) failed(kind provider.Failure, singlePass bool, now time.Time) {
	if kind == provider.FailureRejected {
		p.rejections++
		if p.rejections > freeRejections && !singlePass {
			p.notBefore = now.Add(afterRejection)
		}
		return
	}
	p.unclear++
	if p.slow() {
		p.notBefore = now.Add(call.Backoff(p.unclear-freeUnclear, firstAfterUnclear, mostAfterUnclear))
	}
}

// slow reports whether the search for a culprit may now take minutes.
func (p *pace) slow() bool { return p.unclear > freeUnclear }

func (p *pace) hopeless() bool {
	return p.unclear >= hopelessUnclear || p.rejections >= hopelessRejections && !p.everSucceeded
}
