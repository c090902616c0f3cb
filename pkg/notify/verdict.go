package notify

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
)

// verdict is what a check found, and when to look again. Without a reason it leaves the status alone.
type verdict struct {
	reason, message string
	// stalled says that only a new spec can help, and retry that time alone may.
	stalled, retry bool
	again          time.Duration
	webhookPath    string
}

func ready(message string) verdict { return verdict{reason: v1.ReasonSucceeded, message: message} }

func suspended() verdict { return verdict{reason: v1.ReasonSuspended, message: "spec.suspend is set"} }

func stalled(reason string, err error) verdict {
	return verdict{reason: reason, message: err.Error(), stalled: true}
}

func failing(reason string, err error) verdict {
	return verdict{reason: reason, message: err.Error(), retry: true}
}

// apply returns the status that follows from v. Conditions that keep their state keep their time.
func (v verdict) apply(status v1.ReceiverStatus, object metav1.Object) v1.ReceiverStatus {
	status.ObservedGeneration, status.LastHandledReconcileAt = object.GetGeneration(), requestedAt(object)
	status.WebhookPath, status.Conditions = v.webhookPath, slices.Clone(status.Conditions)
	set := func(name string, holds bool) {
		state := metav1.ConditionFalse
		if holds {
			state = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: name, Status: state, Reason: v.reason, Message: cluster.Shorten(v.message), ObservedGeneration: object.GetGeneration(),
		})
	}
	set(v1.ConditionReady, v.reason == v1.ReasonSucceeded)
	if v.stalled {
		set(v1.ConditionStalled, true)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionStalled)
	}
	return status
}
