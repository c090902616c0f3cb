package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/hook"
)

const (
	// webhookTimeout bounds the work for one webhook.
	webhookTimeout = 5 * time.Minute
	// concurrentFilters is how many Receivers can be running a filter at a time.
	concurrentFilters = 4
)

func unknownPath() reply { return reply{http.StatusNotFound, "no Receiver has this path"} }

// routeWebhook is the receiver. The path is a credential, so it goes into no log or reply.
func (c *Controller) routeWebhook(path string) route {
	w := c.hooks.at(strings.TrimRight(path, "/"))
	switch {
	case w == nil:
		return route{refusal: unknownPath()}
	case !w.open:
		return route{refusal: reply{http.StatusServiceUnavailable, "the Receiver is suspended or not ready"}}
	}
	return route{share: &w.memory, handle: func(ctx context.Context, r request) reply { return c.serveWebhook(ctx, w, r) }}
}

func (c *Controller) serveWebhook(ctx context.Context, w *webhook, r request) reply {
	request := hook.Request{Header: r.header, Body: r.body}
	if err := request.Verify(&w.receiver.Spec, w.token); err != nil {
		c.warnings.Warn("Receiver", w.receiver, "WebhookRefused", "A webhook was refused: "+err.Error())
		return reply{http.StatusBadRequest, err.Error()}
	}
	// The limits apply after the check, so that someone without the token cannot use them up.
	if !w.limiter.Allow() || !w.running.TryAcquire(1) {
		return reply{http.StatusTooManyRequests, "too many requests for this Receiver"}
	}
	defer w.running.Release(1)

	ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
	defer cancel()
	// A token that was changed or withdrawn stops working now, and not at the next check.
	switch token, err := c.readToken(ctx, w.receiver); {
	case err != nil && !tokenIsGone(err):
		return reply{http.StatusServiceUnavailable, "the Receiver's Secret could not be read"}
	case token != w.token:
		c.receivers.queue.Add(cluster.Key(w.receiver))
		return unknownPath()
	}
	if w.filtered() {
		if err := r.memory.growToDecode(request.JSON()); err != nil {
			return refuseBody(err)
		}
	}
	return c.actOnce(ctx, w, request)
}

// actOnce refuses a replayed request. The same body is accepted again if it failed the first time,
// or if the Receiver's spec has changed.
func (c *Controller) actOnce(ctx context.Context, w *webhook, request hook.Request) reply {
	if !request.Unique(w.receiver.Spec.Type) {
		return c.act(ctx, w, request)
	}
	key := c.replays.Key(0, string(w.receiver.UID), strconv.FormatInt(w.receiver.Generation, 10), string(request.Body))
	if !c.replays.Add(key) {
		return reply{http.StatusTooManyRequests, "a request with this body was already handled"}
	}
	answer := c.act(ctx, w, request)
	if answer.code != http.StatusOK {
		c.replays.Forget(key)
	}
	return answer
}

func (c *Controller) act(ctx context.Context, w *webhook, request hook.Request) reply {
	var payload hook.Payload
	if w.filtered() {
		var err error
		if payload, err = request.Payload(); err != nil {
			return reply{http.StatusBadRequest, err.Error()}
		}
	}
	touched, err := c.touch(ctx, w, payload)
	if err != nil {
		// Only the Receiver's owner gets the cause, because it can name objects that the sender may not see.
		c.warnings.Warn("Receiver", w.receiver, "WebhookFailed", err.Error())
		return reply{http.StatusInternalServerError, "some resources failed; the Receiver's Events say why"}
	}
	c.log.WithFields(logrus.Fields{"receiver": cluster.Key(w.receiver), "objects": touched}).Info("Handled a webhook")
	return reply{code: http.StatusOK}
}

// touch annotates the objects of every entry, even if some entries fail.
func (c *Controller) touch(ctx context.Context, w *webhook, payload hook.Payload) (touched int, _ error) {
	now := time.Now()
	var failures []error
	// A filter that has used up its budget once is not run again for each further object.
	tooCostly := map[*hook.Filter]bool{}
	for i, entry := range w.receiver.Spec.Resources {
		admit := func(object *metav1.PartialObjectMetadata) (bool, error) {
			for _, filter := range []*hook.Filter{w.filter, w.filters[i]} {
				if tooCostly[filter] {
					return false, hook.ErrTooCostly
				}
				if admitted, err := c.runFilter(ctx, w, filter, object, payload); !admitted {
					tooCostly[filter] = errors.Is(err, hook.ErrTooCostly)
					return false, err
				}
			}
			return true, nil
		}
		selection, err := c.selectEntry(ctx, w.receiver, entry)
		if err == nil {
			var n int
			n, err = selection.Touch(ctx, now, admit)
			touched += n
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("spec.resources[%d]: %w", i, err))
		}
	}
	return touched, errors.Join(failures...)
}

// runFilter waits for its turn. A Receiver runs one filter at a time, so it cannot keep others waiting.
func (c *Controller) runFilter(ctx context.Context, w *webhook, filter *hook.Filter, object *metav1.PartialObjectMetadata, payload hook.Payload) (bool, error) {
	if filter == nil {
		return true, nil
	}
	w.filtering.Lock()
	defer w.filtering.Unlock()
	if err := c.filtering.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer c.filtering.Release(1)
	return filter.Admits(ctx, object, payload)
}
