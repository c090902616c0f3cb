package notify

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/hook"
)

func (c *Controller) watchReceivers() {
	c.receivers = newReconciler(c, kind[*v1.Receiver]{
		resource: "receivers",
		empty:    func() *v1.Receiver { return &v1.Receiver{} },
		status:   func(r *v1.Receiver) v1.ReceiverStatus { return r.Status },
		uses:     func(r *v1.Receiver) []*v1.LocalReference { return []*v1.LocalReference{&r.Spec.SecretRef} },
		check:    c.checkReceiver,
		gone:     func(key string) { c.hooks.set(key, nil) },
	})
}

// checkReceiver also starts or stops serving the Receiver, so it runs on every replica.
func (c *Controller) checkReceiver(ctx context.Context, r *v1.Receiver) checkResult {
	key := cluster.Key(r)
	w := &webhook{receiver: r}
	token, err := c.readToken(ctx, r)
	if old := c.hooks.of(key); err != nil && !tokenIsGone(err) && old != nil && old.token != "" {
		return checkResult{retry: true} // A temporary error must not turn the path into a 404.
	}
	if err != nil {
		c.hooks.set(key, w)
		return failing(v1.ReasonTokenNotFound, err)
	}
	w.token = token
	w.path = hook.Path(r, token)

	var found checkResult
	switch err := w.compile(); {
	case r.Spec.Suspend:
		found = suspended()
	case err != nil:
		found = stalled(v1.ReasonInvalidCELExpression, err)
	default:
		w.open = true
	}
	c.hooks.set(key, w)
	if w.open {
		found = c.checkResources(ctx, r)
	}
	found.recheckAfter = intervalOf(r.Spec.Interval)
	if r.Spec.Type != v1.ReceiverGeneric {
		found.webhookPath = w.path
	}
	return found
}

// checkResources reports the first entry that would fail. The other entries are still served.
func (c *Controller) checkResources(ctx context.Context, r *v1.Receiver) checkResult {
	for i, entry := range r.Spec.Resources {
		at := func(err error) error { return fmt.Errorf("spec.resources[%d]: %w", i, err) }
		if _, err := labels.ValidatedSelectorFromSet(entry.MatchLabels); err != nil {
			return stalled(v1.ReasonInvalidLabels, at(err))
		}
		_, err := c.selectEntry(ctx, r, entry)
		switch {
		case errors.Is(err, cluster.ErrSecret), errors.Is(err, cluster.ErrUntrusted):
			return stalled(v1.ReasonAccessDenied, at(err))
		case errors.Is(err, cluster.ErrMayNotPatch):
			return failing(v1.ReasonAccessDenied, at(err))
		case err != nil:
			return failing(v1.ReasonKindUnavailable, at(err))
		}
	}
	if r.Spec.Type == v1.ReceiverGeneric {
		return ready("Serving at /hook/ and the SHA-256, in hexadecimal, of the token, name and namespace joined together")
	}
	return ready("Serving at status.webhookPath")
}

// selectEntry returns the objects of an entry, if the Receiver may reach them.
func (c *Controller) selectEntry(ctx context.Context, r *v1.Receiver, entry v1.ReceiverResource) (*cluster.Selection, error) {
	return c.client.Select(ctx, entry.Reference, r.Namespace, c.options.trusts(r.Namespace))
}

func (c *Controller) readToken(ctx context.Context, r *v1.Receiver) (string, error) {
	data, err := c.secrets.Get(ctx, r.Namespace, &r.Spec.SecretRef)
	if err == nil && data.Text("token") == "" {
		err = fmt.Errorf("the Secret %q: %w", r.Spec.SecretRef.Name, errNoToken)
	}
	return data.Text("token"), err
}

var errNoToken = errors.New("the key token is missing or empty")

func tokenIsGone(err error) bool { return errors.Is(err, errNoToken) || cluster.IsPermanent(err) }
