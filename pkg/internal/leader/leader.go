// Package leader elects one of several replicas through a Kubernetes Lease.
//
// It follows the protocol of client-go's leaderelection package without importing it, because that
// links and registers every API group, which every process pays for in memory.
package leader

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
)

// releaseTimeout keeps a shutdown short when the API server is away.
const releaseTimeout = 5 * time.Second

// Options name the Lease and time the election.
type Options struct {
	Namespace, Name string
	// LeaseDuration is how long a standby waits for a silent leader.
	LeaseDuration time.Duration
	// RenewDeadline is how long a leader goes on without a renewal.
	RenewDeadline time.Duration
	// RetryPeriod is the time between tries to take or renew the Lease.
	RetryPeriod time.Duration
	// ReleaseOnCancel hands the Lease over when [Elector.Run] ends.
	ReleaseOnCancel bool
}

// Elector is one replica's part in an election.
type Elector struct {
	options Options
	log     logrus.FieldLogger
	lease   *lease
	changed chan struct{}
	// until is written only by Run. It takes no lock, so that reading it never waits for the log.
	until atomic.Pointer[time.Time]
}

// New checks the options. It sends no request.
func New(config *rest.Config, options Options, log logrus.FieldLogger) (*Elector, error) {
	if options.LeaseDuration <= options.RenewDeadline || options.RenewDeadline <= options.RetryPeriod || options.RetryPeriod <= 0 {
		return nil, fmt.Errorf("the lease duration (%s) must exceed the renew deadline (%s), which must exceed the retry period (%s), which must be above zero",
			options.LeaseDuration, options.RenewDeadline, options.RetryPeriod)
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	client, err := newClient(config)
	if err != nil {
		return nil, err
	}
	return &Elector{
		options: options, changed: make(chan struct{}, 1),
		log:   log.WithField("lease", options.Namespace+"/"+options.Name),
		lease: &lease{client: client, options: options, identity: host + "_" + rand.Text()},
	}, nil
}

// Run campaigns until ctx ends, and again whenever the Lease is lost. End ctx only after the last
// write, since the Lease may then be handed over.
//
// It fails if its first try is refused, since that means a mistake in the setup. Later refusals are
// retried, because an API server that has just started can refuse requests for a moment.
func (e *Elector) Run(ctx context.Context) error {
	defer e.resign(context.WithoutCancel(ctx))
	for first := true; ; first = false {
		err := e.try(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case first && isRefusal(err):
			return fmt.Errorf("leader election needs to get, create and update the Lease %s/%s: %w", e.options.Namespace, e.options.Name, err)
		case err != nil:
			e.log.WithError(err).Warn("Could not take or renew the lease")
		case first && !e.Leading():
			e.log.WithField("leader", e.lease.holder).Info("Standing by")
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(e.untilNextTry()):
		}
	}
}

func (e *Elector) try(ctx context.Context) error {
	// Half the deadline leaves time for a second try.
	ctx, cancel := context.WithTimeout(ctx, e.options.RenewDeadline/2)
	defer cancel()
	start := time.Now()
	held, err := e.lease.take(ctx)
	switch {
	case held:
		e.set(start.Add(e.options.RenewDeadline))
	case err == nil || !e.Leading():
		e.set(time.Time{})
	}
	return err
}

// untilNextTry lets a standby look again as soon as the Lease expires.
func (e *Elector) untilNextTry() time.Duration {
	if left := time.Until(e.lease.expires); left > 0 && left < e.options.RetryPeriod {
		return left
	}
	return wait.Jitter(e.options.RetryPeriod*9/10, 0.1)
}

func (e *Elector) resign(ctx context.Context) {
	e.set(time.Time{})
	if e.options.ReleaseOnCancel && e.lease.written {
		ctx, cancel := context.WithTimeout(ctx, releaseTimeout)
		defer cancel()
		if err := e.lease.release(ctx); err != nil {
			e.log.WithError(err).Warn("Could not hand the lease over, so it has to expire")
		}
	}
}

// Until returns the time up to which this replica may write: the start of the last successful renewal
// plus the renew deadline. It is zero on a standby. Each renewal moves it on without a signal on
// [Elector.Changed], so a long write asks again when the time has come. It never blocks.
func (e *Elector) Until() time.Time { return ptr.Deref(e.until.Load(), time.Time{}) }

// Leading reports whether a write may start now.
func (e *Elector) Leading() bool { return time.Now().Before(e.Until()) }

// Changed gets a value when leadership is gained, lost, or renewed after a lapse. Only one
// goroutine may receive from it. Several changes can arrive as one value.
func (e *Elector) Changed() <-chan struct{} { return e.changed }

func (e *Elector) set(until time.Time) {
	before := e.Until()
	e.until.Store(&until)
	lost := until.IsZero() && !before.IsZero()
	gained := !until.IsZero() && !time.Now().Before(before)
	if !lost && !gained {
		return
	}
	select {
	case e.changed <- struct{}{}:
	default:
	}
	if lost {
		e.log.Info("No longer the leader")
	} else {
		e.log.Info("Became the leader")
	}
}
