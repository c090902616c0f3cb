package notify

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/alert"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
)

func (c *Controller) watchAlerts() {
	c.alerts = newReconciler(c, kind[*v1.Alert]{
		resource: "alerts",
		empty:    func() *v1.Alert { return &v1.Alert{} },
		status:   func(a *v1.Alert) v1.ReceiverStatus { return v1.ReceiverStatus{Status: a.Status} },
		uses:     func(a *v1.Alert) []*v1.LocalReference { return []*v1.LocalReference{&a.Spec.ProviderRef} },
		changed:  c.alertChanged,
		check:    c.checkAlert,
	})
}

// alertChanged applies a change to an Alert at once, without waiting for a worker.
func (c *Controller) alertChanged(before, after *v1.Alert) {
	switch {
	case after == nil:
		c.rules.Set(cluster.Key(before), nil)
	case before == nil || before.Generation != after.Generation:
		c.rules.Set(cluster.Key(after), alert.Compile(after, c.options.trusts(after.Namespace)))
	}
}

func providerKey(a *v1.Alert) string { return a.Namespace + "/" + a.Spec.ProviderRef.Name }

func (c *Controller) checkAlert(ctx context.Context, a *v1.Alert) checkResult {
	rule := c.rules.Get(cluster.Key(a))
	if rule == nil || rule.Alert.UID != a.UID || rule.Alert.Generation != a.Generation {
		return checkResult{} // alertChanged has not seen this version yet. The Alert is queued again when it does.
	}
	switch {
	case a.Spec.Suspend:
		return suspended()
	case rule.Broken != nil:
		return stalled(v1.ReasonInvalidRegexp, rule.Broken)
	}
	// The watches on labels start now. If they waited for the first event, its object might already be deleted.
	var unwatched error
	denied := rule.Foreign
	for _, source := range rule.Sources {
		if !c.options.trusts(a.Namespace) && c.isClusterScoped(ctx, source) {
			denied++
			continue
		}
		if len(source.MatchLabels) > 0 {
			if err := c.labels.Watch(ctx, source.APIVersion, source.Kind); err != nil {
				unwatched = err
			}
		}
	}
	found := c.checkProviderOf(a)
	switch {
	case denied > 0:
		found = stalled(v1.ReasonAccessDenied, fmt.Errorf("%d of the eventSources are ignored: %w", denied, cluster.ErrUntrusted))
	case unwatched != nil:
		found = failing(v1.ReasonKindUnavailable, unwatched)
	}
	found.retry = unwatched != nil
	return found
}

// isClusterScoped is used only for the status. It ignores errors, because an Alert may name a kind
// that the cluster does not have.
func (c *Controller) isClusterScoped(ctx context.Context, source v1.Reference) bool {
	kind, err := c.client.Kinds.Find(ctx, source.APIVersion, source.Kind)
	return err == nil && !kind.Namespaced
}

// checkProviderOf needs no retry, since every change to a Provider queues its Alerts.
func (c *Controller) checkProviderOf(a *v1.Alert) checkResult {
	name := a.Spec.ProviderRef.Name
	provider := c.providers.get(providerKey(a))
	if provider == nil {
		return checkResult{reason: v1.ReasonProviderNotFound, message: fmt.Sprintf("the namespace has no Provider %q of %s", name, v1.Group)}
	}
	condition := meta.FindStatusCondition(provider.Status.Conditions, v1.ConditionReady)
	switch {
	case condition == nil:
		return checkResult{}
	case condition.Status != metav1.ConditionTrue:
		return checkResult{reason: v1.ReasonProviderNotReady, message: fmt.Sprintf("the Provider %q: %s", name, condition.Message)}
	}
	return ready(fmt.Sprintf("Sending to the Provider %q", name))
}
