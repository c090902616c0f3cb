package gateway

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/share"
)

// packer keeps of a route only what is read, since every route stays in memory.
type packer[O any] struct {
	parts   func(*O) route
	commons *share.Pool[*common[O]]
}

// packed is what is particular to one route.
type packed[O any] struct {
	*common[O]
	uid         types.UID
	created     int64
	annotations map[string]string
	hostnames   []gatewayv1.Hostname
}

// common is what many routes share: most have the same few parents, and the same answers from them.
type common[O any] struct {
	packer   *packer[O]
	typeMeta metav1.TypeMeta
	answers  []answer
}

// answer is what one parent says of a route. Its status is empty if it has said nothing. It has no
// time, which would count as a change.
type answer struct {
	reference
	status metav1.ConditionStatus
	reason string
}

func newPacker[O any](parts func(*O) route) *packer[O] {
	return &packer[O]{parts: parts, commons: share.NewPool[*common[O]]()}
}

func (p *packer[O]) pack(object *O) source.Packed[O] {
	r := p.parts(object)
	return &packed[O]{
		common: p.commonOf(r), uid: r.meta.UID,
		created: r.meta.CreationTimestamp.Unix(), annotations: r.meta.Annotations, hostnames: *r.hostnames,
	}
}

func (p *packer[O]) commonOf(r route) *common[O] {
	fresh := &common[O]{packer: p, typeMeta: *r.typeMeta, answers: r.answers()}
	return p.commons.Get(fmt.Sprintf("%#v %#v", fresh.typeMeta, fresh.answers), fresh)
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

// Unpack implements [source.Packed].
func (p *packed[O]) Unpack() *O {
	object := new(O)
	r := p.packer.parts(object)
	*r.typeMeta = p.typeMeta
	*r.meta = metav1.ObjectMeta{UID: p.uid, CreationTimestamp: metav1.Unix(p.created, 0), Annotations: p.annotations}
	*r.hostnames = p.hostnames
	for _, a := range p.answers {
		ref := gatewayv1.ParentReference{
			Group: new(gatewayv1.Group(a.group)), Kind: new(gatewayv1.Kind(a.kind)), Namespace: new(gatewayv1.Namespace(a.namespace)),
			Name: gatewayv1.ObjectName(a.name), SectionName: new(gatewayv1.SectionName(a.section)), Port: new(a.port),
		}
		r.spec.ParentRefs = append(r.spec.ParentRefs, ref)
		if a.status != "" {
			conditions := []metav1.Condition{{Type: conditionAccepted, Status: a.status, Reason: a.reason}}
			r.status.Parents = append(r.status.Parents, gatewayv1.RouteParentStatus{ParentRef: ref, Conditions: conditions})
		}
	}
	return object
}
