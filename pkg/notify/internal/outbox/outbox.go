// Package outbox keeps a queue of messages for each destination, and retries them.
package outbox

import (
	"context"
	"errors"
	"hash/maphash"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/sink"
)

// The limits of an outbox.
const (
	// maxItems and MaxBytes bound the queue of one destination.
	maxItems = 2000
	MaxBytes = 8 << 20
	// retryFor is how long an item is retried at least, unless the service has rejected it for good.
	retryFor = 10 * time.Minute

	// workers is the number of attempts that one destination gets at a time.
	workers = 16

	firstBackoff      = time.Second
	longestBackoff    = 30 * time.Second
	longestRetryAfter = 5 * time.Minute
)

var (
	errFull   = errors.New("the Provider's queue is full")
	errClosed = errors.New("the process is stopping")
)

// Item is one message for one destination.
type Item interface {
	// Send makes one attempt. A [*sink.Error] says whether and when to retry.
	Send(ctx context.Context) error
	// Delayed is called after the first failed attempt, if there will be another.
	Delayed(err error)
	// Done is called once, with nil or the reason for giving up.
	Done(err error)
}

// Outbox is safe for concurrent use. It runs goroutines only while it holds items.
type Outbox struct {
	ctx      context.Context // ends when the time to drain is up
	abort    context.CancelFunc
	draining chan struct{}
	seed     maphash.Seed
	workers  sync.WaitGroup

	mu     sync.Mutex
	closed bool
	queues map[string]*queue
}

type queue struct {
	items, bytes int
	// backlogs has the entries of each worker, which runs while it has any. The first is being sent.
	backlogs [workers][]entry
}

type entry struct {
	Item
	size    int
	expires time.Time
}

// New returns an empty outbox. End it with [Outbox.Drain].
func New() *Outbox {
	ctx, abort := context.WithCancel(context.Background())
	return &Outbox{ctx: ctx, abort: abort, draining: make(chan struct{}), seed: maphash.MakeSeed(), queues: map[string]*queue{}}
}

// Put queues an item of about size bytes without waiting. The items of one destination and subject
// go out in order, so that an all-clear never overtakes its alarm.
func (o *Outbox) Put(destination, subject string, size int, item Item) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	q := o.queues[destination]
	if q == nil {
		q = &queue{}
	}
	switch {
	case o.closed:
		return errClosed
	case q.items >= maxItems, q.items > 0 && q.bytes+size > MaxBytes:
		return errFull
	}
	o.queues[destination] = q
	q.items++
	q.bytes += size
	backlog := &q.backlogs[maphash.String(o.seed, subject)%workers]
	*backlog = append(*backlog, entry{Item: item, size: size, expires: time.Now().Add(retryFor)})
	if len(*backlog) == 1 {
		first := (*backlog)[0]
		o.workers.Go(func() { o.work(destination, backlog, first) })
	}
	return nil
}

// Len returns the number of items held.
func (o *Outbox) Len() (n int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		n += q.items
	}
	return n
}

// Drain refuses further items and goes on delivering until none is left or ctx ends. The items that are
// left then fail with an error.
func (o *Outbox) Drain(ctx context.Context) {
	o.mu.Lock()
	o.closed = true
	o.mu.Unlock()
	close(o.draining)
	defer o.abort()
	defer context.AfterFunc(ctx, o.abort)()
	o.workers.Wait()
}

func (o *Outbox) work(destination string, backlog *[]entry, current entry) {
	// outage is the last failure, if the service was not reached. Items that have expired meanwhile fail
	// with it untried, because waiting for a timeout for each would keep the queue full for hours.
	var outage error
	for {
		err := outage
		if err == nil || time.Now().Before(current.expires) {
			err = o.deliver(current)
		}
		outage = err
		if asSinkError(err).Answered {
			outage = nil
		}
		current.Done(err)
		next, ok := o.advance(destination, backlog)
		if !ok {
			return
		}
		current = next
	}
}

// advance removes the first entry of a backlog and returns the next.
func (o *Outbox) advance(destination string, backlog *[]entry) (next entry, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	q := o.queues[destination]
	q.items--
	q.bytes -= (*backlog)[0].size
	if q.items == 0 {
		delete(o.queues, destination)
	}
	(*backlog)[0] = entry{} // so that the item can be freed
	*backlog = (*backlog)[1:]
	if len(*backlog) == 0 {
		return entry{}, false
	}
	return (*backlog)[0], true
}

func (o *Outbox) deliver(e entry) error {
	for backoff := firstBackoff; o.ctx.Err() == nil; backoff = min(2*backoff, longestBackoff) {
		last := !time.Now().Before(e.expires)
		err := e.Send(o.ctx)
		failure := asSinkError(err)
		switch {
		case err != nil && o.ctx.Err() != nil:
			return errClosed
		case err == nil, failure.Final, last:
			return err
		case backoff == firstBackoff:
			e.Delayed(err)
		}
		// At shutdown the backoff is cut to its first step, but the service's Retry-After is still obeyed.
		asked := min(failure.RetryAfter, longestRetryAfter)
		least := max(firstBackoff, asked)
		sleep(least, o.ctx.Done())
		sleep(wait.Jitter(backoff, 0.25)-least, o.draining)
	}
	return errClosed
}

func asSinkError(err error) sink.Error {
	if failure, ok := errors.AsType[*sink.Error](err); ok {
		return *failure
	}
	return sink.Error{}
}

func sleep(d time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-wake:
	}
}
