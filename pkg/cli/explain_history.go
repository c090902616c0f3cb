package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// history finds the reasons that only writing brings out, in the Events of the running controller.
type history struct {
	// cluster is nil if there is none, or once it has refused.
	cluster *kube.Cluster
	byUID   map[string][]corev1.Event
}

func newHistory(cluster *kube.Cluster) *history {
	return &history{cluster: cluster, byUID: map[string][]corev1.Event{}}
}

// reportedEvent is a warning that the running controller recorded.
type reportedEvent struct {
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Time    time.Time `json:"time"`
}

// latest returns the last such Event about a name, or nil. A contested name may be right at this
// moment. The other reasons, and a failure to read the Events, matter only while a change is pending.
func (h *history) latest(ctx context.Context, name *controller.Inspection) (*reportedEvent, error) {
	pending := slices.ContainsFunc(name.Zones, func(z controller.ZoneInspection) bool { return len(z.Change.Edits) > 0 })
	relevant := []plan.Reason{controller.ReasonContested}
	if pending {
		relevant = append(relevant, controller.ReasonRefused, controller.ReasonZoneUnavailable)
	}
	var latest *reportedEvent
	for _, claimant := range name.Claimants {
		events, err := h.warnings(ctx, claimant.Claim)
		if err != nil {
			h.cluster = nil
			if pending {
				return nil, err
			}
		}
		for _, event := range events {
			if !slices.Contains(relevant, plan.Reason(event.Reason)) || !mentionsName(event.Message, name.Name) {
				continue
			}
			if latest == nil || !lastSeen(event).Before(latest.Time) {
				latest = &reportedEvent{Reason: event.Reason, Message: event.Message, Time: lastSeen(event)}
			}
		}
	}
	return latest, nil
}

// warnings returns the warning Events of a claim's object.
func (h *history) warnings(ctx context.Context, claim *endpoint.Claim) ([]corev1.Event, error) {
	if events, ok := h.byUID[claim.UID]; ok || h.cluster == nil || claim.UID == "" {
		return events, nil
	}
	// The Events of an object that has no namespace are in "default".
	namespace := cmp.Or(claim.Namespace(), corev1.NamespaceDefault)
	objects, err := newObjectGetter(h.cluster, namespace)
	if err != nil {
		return nil, err
	}
	request := objects.request("/api/v1", "events").Param("fieldSelector", "type=Warning,involvedObject.uid="+claim.UID)
	var list corev1.EventList
	if err := decodeResponse(request.Do(ctx), &list); err != nil {
		return nil, fmt.Errorf("list events in namespace %s: %w", namespace, err)
	}
	h.byUID[claim.UID] = list.Items
	return list.Items, nil
}

func mentionsName(message, name string) bool {
	return slices.Contains(strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(` :,;"()`, r) }), name)
}

func lastSeen(event corev1.Event) time.Time {
	times := []time.Time{event.EventTime.Time, event.LastTimestamp.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
