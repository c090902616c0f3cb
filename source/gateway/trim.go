package gateway

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// trimmer leaves of a route only what is read, since every route stays in memory. Most routes have
// the same few parents and the same answers from them, so they share that part.
type trimmer struct {
	// recent leads from the text of some answers to their [parentage].
	recent *lru.Cache
}

// answer is what one parent says of a route. Its status is empty if it has said nothing.
type answer struct {
	reference
	status metav1.ConditionStatus
	reason string
}

// parentage is a route's spec.parentRefs and status.parents. It has no times that would count as a change.
type parentage struct {
	refs     []gatewayv1.ParentReference
	statuses []gatewayv1.RouteParentStatus
}

func newTrimmer() trimmer {
	const remembered = 256
	return trimmer{recent: lru.New(remembered)}
}

func (t trimmer) trim(r route) {
	r.meta.Labels = nil
	r.meta.Generation = 0
	answers := r.answers()
	key := fmt.Sprintf("%#v", answers)
	shared, found := t.recent.Get(key)
	if !found {
		shared = newParentage(answers)
		t.recent.Add(key, shared)
	}
	r.spec.ParentRefs = shared.(parentage).refs
	r.status.Parents = shared.(parentage).statuses
}

// answers returns one answer for each entry of spec.parentRefs.
func (r route) answers() []answer {
	answers := make([]answer, len(r.spec.ParentRefs))
	for i, written := range r.spec.ParentRefs {
		a := &answers[i]
		a.reference = newReference(written, r.meta.Namespace)
		switch condition := r.acceptance(a.reference); {
		case isTrue(condition):
			a.status = metav1.ConditionTrue
		case condition != nil:
			a.status = metav1.ConditionFalse
			a.reason = condition.Reason
		}
	}
	return answers
}

func newParentage(answers []answer) parentage {
	var p parentage
	for _, a := range answers {
		ref := gatewayv1.ParentReference{
			Group: new(gatewayv1.Group(a.group)), Kind: new(gatewayv1.Kind(a.kind)), Namespace: new(gatewayv1.Namespace(a.namespace)),
			Name: gatewayv1.ObjectName(a.name), SectionName: new(gatewayv1.SectionName(a.section)), Port: new(a.port),
		}
		p.refs = append(p.refs, ref)
		if a.status != "" {
			conditions := []metav1.Condition{{Type: conditionAccepted, Status: a.status, Reason: a.reason}}
			p.statuses = append(p.statuses, gatewayv1.RouteParentStatus{ParentRef: ref, Conditions: conditions})
		}
	}
	return p
}
