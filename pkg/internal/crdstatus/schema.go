package crdstatus

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// schemaLife is how long it is trusted that the CRD has not changed.
const schemaLife = time.Minute

// schema knows whether the CRD's status can hold conditions. ExternalDNS's cannot. Without knowing
// that, each start would write to every object the condition that it lacks.
type schema struct {
	readAt time.Time
	prunes bool
}

// hasConditions goes by the last answer if the schema cannot be read, and at first assumes that it has.
func (s *schema) hasConditions(ctx context.Context, a api) bool {
	if time.Since(s.readAt) < schemaLife {
		return !s.prunes
	}
	s.readAt = time.Now()
	var document struct {
		Components struct{ Schemas map[string]field }
	}
	body, err := a.openAPI(ctx)
	if err != nil || json.Unmarshal(body, &document) != nil {
		return !s.prunes
	}
	for _, root := range document.Components.Schemas {
		if slices.Contains(root.Kinds, a.kind) {
			s.prunes = !root.keeps("status", "conditions")
		}
	}
	return !s.prunes
}

// field is what is read of an OpenAPI schema.
type field struct {
	Kinds        []metav1.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
	KeepsUnknown bool                      `json:"x-kubernetes-preserve-unknown-fields"`
	Properties   map[string]field          `json:"properties"`
}

// keeps reports whether the API server stores the field at a path below f.
func (f field) keeps(path ...string) bool {
	if len(path) == 0 {
		return true
	}
	if child, found := f.Properties[path[0]]; found {
		return child.keeps(path[1:]...)
	}
	return f.KeepsUnknown
}
