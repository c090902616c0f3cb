package crd

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// ConditionReady is the type of the condition that says whether a [DNSEndpoint] is in DNS.
const ConditionReady = "Ready"

// Status says which generation of a [DNSEndpoint] is in DNS.
type Status struct {
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

// UnmarshalJSON takes the fields that fit. Another CRD may have a status of another form, and that
// says nothing against the object's records.
func (s *Status) UnmarshalJSON(data []byte) error {
	type plain Status
	_ = json.Unmarshal(data, (*plain)(s))
	return nil
}

func (s *Status) acknowledges(generation int64) endpoint.Acknowledgement {
	if generation == 0 || s.ObservedGeneration != generation {
		return endpoint.NotAcknowledged
	}
	ready := meta.FindStatusCondition(s.Conditions, ConditionReady)
	if ready == nil || ready.Status != metav1.ConditionTrue || ready.ObservedGeneration != generation {
		return endpoint.AcknowledgedGeneration
	}
	return endpoint.AcknowledgedReady
}
