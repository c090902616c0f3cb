package alerts

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

const (
	postTimeout = 10 * time.Second
	// retryFor is how long an event is tried, with a backoff of up to maxBackoff.
	retryFor   = 15 * time.Minute
	maxBackoff = 30 * time.Second
	maxOutbox  = 1000
)

// entry is an event in the outbox, with when it was queued and when it is tried next.
type entry struct {
	event       event.Event
	queued, due time.Time
	// overtook says that the server accepted it while it put off an earlier event of the opposite
	// severity about the same object. It is posted again after that one. Otherwise a pager would be
	// left with an open incident for a problem that is over, or the reverse.
	overtook bool
}

// post tries once each entry that is due, or all of them. If the server puts one off, the others go
// on, since the cause may be a single Alert. If it cannot be reached, all wait and keep their order.
func (p *Poster) post(ctx context.Context, all bool) {
	p.dropExpired()
	if all {
		p.downUntil = time.Time{}
	}
	if time.Now().Before(p.downUntil) {
		return
	}
	// The entries about one object are due together, so that they are tried in order.
	due := map[string]bool{}
	for _, item := range p.outbox {
		if all || !time.Now().Before(item.due) {
			due[item.event.InvolvedObject.String()] = true
		}
	}

	var kept []*entry
	keptByObject := map[string][]*entry{}
	delivered := false
	for i, item := range p.outbox {
		object := item.event.InvolvedObject.String()
		result := notTried
		if due[object] {
			result = p.try(ctx, item, keptByObject[object])
		}
		if result == unreachable {
			kept = append(kept, p.outbox[i:]...)
			break
		}
		if result == notTried || result == tryAgain {
			kept = append(kept, item)
			keptByObject[object] = append(keptByObject[object], item)
		}
		delivered = delivered || result == accepted
	}
	p.outbox = kept
	if delivered && len(kept) == 0 {
		p.failing = false
	}
}

func (p *Poster) dropExpired() {
	p.outbox = slices.DeleteFunc(p.outbox, func(item *entry) bool {
		expired := time.Since(item.queued) > retryFor
		if expired && !item.overtook {
			p.dropped.Add(1)
		}
		return expired
	})
}

// outcome is what one pass over the outbox did with an entry.
type outcome int

const (
	notTried outcome = iota
	accepted
	refused
	tryAgain
	unreachable
)

// try posts one entry. earlier are the entries about the same object that are still in the outbox.
func (p *Poster) try(ctx context.Context, item *entry, earlier []*entry) outcome {
	opposite := slices.IndexFunc(earlier, func(other *entry) bool { return other.event.Severity != item.event.Severity })
	if opposite >= 0 && item.overtook {
		item.due = earlier[opposite].due
		return notTried
	}
	status, err := p.send(ctx, &item.event)
	if err == nil && opposite < 0 {
		return accepted
	}
	if err == nil {
		item.overtook = true
		item.due = earlier[opposite].due
		// With its old token, the server would take it for a repeat.
		item.event.Metadata[item.event.InvolvedObject.MetadataKey(event.TokenKey)] = rand.Text()
		return tryAgain
	}

	if !p.failing {
		p.failing = true
		p.opts.Log.WithError(err).Warn("Cannot post an event to --events-addr")
	}
	backoff := min(max(time.Second, time.Since(item.queued)), maxBackoff)
	switch {
	case status == 0:
		p.downUntil = time.Now().Add(backoff)
		return unreachable
	case status >= http.StatusInternalServerError:
		item.due = time.Now().Add(backoff)
		return tryAgain
	}
	p.dropped.Add(1)
	return refused
}

// send returns the HTTP status, which is zero if there was no reply.
func (p *Poster) send(ctx context.Context, e *event.Event) (status int, err error) {
	body, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.opts.URL, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := p.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, failure.Err // The outer error quotes the URL, which may hold a password.
	}
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	// A 429 says that the server has the event already.
	status = reply.StatusCode
	if status/100 != 2 && status != http.StatusTooManyRequests {
		return status, fmt.Errorf("the server answered with status %d", status)
	}
	return status, nil
}
