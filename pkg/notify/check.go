package notify

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
)

// checkResult is what a check found, and when to check again. With an empty reason, the status is not written.
type checkResult struct {
	reason, message string
	// stalled means that only a change to the spec can fix the problem. retry means that it may go away by itself.
	stalled, retry bool
	recheckAfter   time.Duration
	webhookPath    string
}

func ready(message string) checkResult {
	return checkResult{reason: v1.ReasonSucceeded, message: message}
}

func suspended() checkResult {
	return checkResult{reason: v1.ReasonSuspended, message: "spec.suspend is set"}
}

func stalled(reason string, err error) checkResult {
	return checkResult{reason: reason, message: err.Error(), stalled: true}
}

func failing(reason string, err error) checkResult {
	return checkResult{reason: reason, message: err.Error(), retry: true}
}

// apply returns the status that follows from c. A condition's lastTransitionTime changes only with its state.
func (c checkResult) apply(status v1.ReceiverStatus, object metav1.Object) v1.ReceiverStatus {
	status.ObservedGeneration = object.GetGeneration()
	status.LastHandledReconcileAt = requestedAt(object)
	status.WebhookPath = c.webhookPath
	status.Conditions = slices.Clone(status.Conditions)
	set := func(name string, holds bool) {
		state := metav1.ConditionFalse
		if holds {
			state = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: name, Status: state, Reason: c.reason, Message: cluster.Shorten(c.message), ObservedGeneration: object.GetGeneration(),
		})
	}
	set(v1.ConditionReady, c.reason == v1.ReasonSucceeded)
	if c.stalled {
		set(v1.ConditionStalled, true)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionStalled)
	}
	return status
}
