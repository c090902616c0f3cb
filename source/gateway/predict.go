package gateway

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// No controller has seen a manifest, so it has no status to go by. This file assumes that all will be
// accepted. What the specs rule out, such as a host outside the listener's, is still not published.

// reasonAssumed marks a condition that no controller has written.
const reasonAssumed = "AssumedForManifest"

func assumedConditions() []metav1.Condition {
	return []metav1.Condition{{Type: conditionAccepted, Status: metav1.ConditionTrue, Reason: reasonAssumed}}
}

// predictNewRoute has each parent accept the route, unless the manifest's own status has its answer.
func predictNewRoute(manifest route) {
	manifest.assumeAccepted(func(ref reference) bool { return manifest.acceptance(ref) == nil })
}

// predictEditedRoute has a parent accept the route if the edit gives it something new to decide.
func predictEditedRoute(manifest, live route) {
	newHosts := !slices.Equal(*manifest.hostnames, *live.hostnames)
	manifest.assumeAccepted(func(ref reference) bool {
		isSame := func(written gatewayv1.ParentReference) bool { return newReference(written, live.meta.Namespace) == ref }
		return newHosts || !slices.ContainsFunc(live.spec.ParentRefs, isSame)
	})
}

func (r route) assumeAccepted(by func(reference) bool) {
	for _, written := range r.spec.ParentRefs {
		if by(newReference(written, r.meta.Namespace)) {
			entry := gatewayv1.RouteParentStatus{ParentRef: written, Conditions: assumedConditions()}
			r.status.Parents = append(slices.Clip(r.status.Parents), entry)
		}
	}
}

// predictGateway gives a Gateway the addresses that it asks for, if it has none or asks for new ones.
func predictGateway(manifest, live *gatewayv1.Gateway) {
	var requested []gatewayv1.GatewayStatusAddress
	for _, address := range manifest.Spec.Addresses {
		if address.Value != "" {
			requested = append(requested, gatewayv1.GatewayStatusAddress(address))
		}
	}
	changes := len(manifest.Status.Addresses) == 0
	if live != nil {
		sameValue := func(a, b gatewayv1.GatewaySpecAddress) bool { return a.Value == b.Value }
		changes = !slices.EqualFunc(manifest.Spec.Addresses, live.Spec.Addresses, sameValue)
	}
	if changes && len(requested) > 0 {
		manifest.Status.Addresses = requested
	}
}

// predictListenerSet accepts a new set, and each new listener, unless the status has an answer.
func predictListenerSet(manifest, live *gatewayv1.ListenerSet) {
	status := &manifest.Status
	if live == nil && meta.FindStatusCondition(status.Conditions, conditionAccepted) == nil {
		status.Conditions = assumedConditions()
	}
	for _, entry := range manifest.Spec.Listeners {
		sameName := func(other gatewayv1.ListenerEntry) bool { return other.Name == entry.Name }
		isNew := live == nil || !slices.ContainsFunc(live.Spec.Listeners, sameName)
		if isNew && listenerAcceptance(manifest, entry.Name) == nil {
			assumed := gatewayv1.ListenerEntryStatus{Name: entry.Name, Conditions: assumedConditions()}
			status.Listeners = append(slices.Clip(status.Listeners), assumed)
		}
	}
}
