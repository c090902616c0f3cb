// Package event is the JSON that the event server of `hostmaster notify` takes. It is Flux's event
// format, so either project's controllers can post to it.
//
// A sender posts one [Event] and reads the status: 202 is accepted, 429 is a repeat, and 503 asks
// for the same event again later, which then reaches only the Alerts that it missed.
package event

import (
	"strings"
	"time"
)

// Severity says whether an event is bad news.
type Severity string

// The severities, from least to most urgent.
const (
	Trace Severity = "trace"
	Info  Severity = "info"
	Error Severity = "error"
)

// TokenKey is the metadata, under [Object.MetadataKey], that tells apart two occurrences that read
// the same, so that the second is not taken for a repeat. It is never delivered.
const TokenKey = "token"

// Event is something that happened to an object.
type Event struct {
	InvolvedObject Object `json:"involvedObject"`
	// OtherNames makes the event a summary: it lists further objects of the same kind and namespace
	// that it is about. An Alert on any of them gets it, once. Flux's format has no such field.
	OtherNames []string `json:"otherNames,omitempty"`

	Severity  Severity  `json:"severity"`
	Timestamp time.Time `json:"timestamp"`
	Message   string    `json:"message"`
	// Reason is one word in CamelCase.
	Reason string `json:"reason"`
	// Metadata is delivered if its keys come from [Object.MetadataKey].
	Metadata map[string]string `json:"metadata,omitempty"`

	ReportingController string `json:"reportingController"`
	ReportingInstance   string `json:"reportingInstance,omitempty"`
}

// Object is a Kubernetes object reference.
type Object struct {
	Kind            string `json:"kind,omitempty"`
	Namespace       string `json:"namespace,omitempty"`
	Name            string `json:"name,omitempty"`
	UID             string `json:"uid,omitempty"`
	APIVersion      string `json:"apiVersion,omitempty"`
	ResourceVersion string `json:"resourceVersion,omitempty"`
	FieldPath       string `json:"fieldPath,omitempty"`
}

// MetadataKey returns the key under which an event about o carries the metadata called name: the
// object's API group, a slash and the name.
func (o Object) MetadataKey(name string) string {
	group, _, ok := strings.Cut(o.APIVersion, "/")
	if !ok {
		group = ""
	}
	return group + "/" + name
}

// String returns the object as messages name it: kind/name.namespace, or kind/name if it has no
// namespace.
func (o Object) String() string {
	if o.Namespace == "" {
		return strings.ToLower(o.Kind) + "/" + o.Name
	}
	return strings.ToLower(o.Kind) + "/" + o.Name + "." + o.Namespace
}
