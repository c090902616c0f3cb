package alerts

import (
	"bytes"
	"context"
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
}

// post tries each entry that is due, or all, once. If the server puts one off, the rest go on,
// since that may concern a single Alert. If it cannot be reached they all wait, and keep their order.
func (p *Poster) post(ctx context.Context, all bool) {
	if all {
		p.downUntil = time.Time{}
	}
	// The entries about one object are due together, so that good news does not overtake an error.
	due := map[string]bool{}
	for _, item := range p.outbox {
		if all || !time.Now().Before(item.due) {
			due[item.event.InvolvedObject.String()] = true
		}
	}
	delivered := false
	p.outbox = slices.DeleteFunc(p.outbox, func(item *entry) bool {
		now := time.Now()
		if now.Sub(item.queued) > retryFor {
			p.dropped.Add(1)
			return true
		}
		if now.Before(p.downUntil) || !due[item.event.InvolvedObject.String()] {
			return false
		}
		status, err := p.send(ctx, &item.event)
		if err == nil {
			delivered = true
			return true
		}
		if !p.failing {
			p.failing = true
			p.opts.Log.WithError(err).Warn("Cannot post an event to --events-addr")
		}
		later := time.Now().Add(min(max(time.Second, now.Sub(item.queued)), maxBackoff))
		switch {
		case status == 0:
			p.downUntil = later
		case status >= http.StatusInternalServerError:
			item.due = later
		default:
			p.dropped.Add(1)
			return true
		}
		return false
	})
	if delivered && len(p.outbox) == 0 {
		p.failing = false
	}
}

// send returns the status zero if there was no reply.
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
		return 0, failure.Err // without the URL
	} else if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	// A 429 says that the server has the event already.
	if status = reply.StatusCode; status/100 != 2 && status != http.StatusTooManyRequests {
		return status, fmt.Errorf("the server answered with status %d", status)
	}
	return status, nil
}
