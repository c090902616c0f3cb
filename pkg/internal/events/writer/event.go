package writer

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// maxNote and maxInstance are the API server's limits, in bytes.
	maxNote     = 1024
	maxInstance = 128
	// maxStem leaves room in an Event's name for its serial number.
	maxStem = 230
)

// Event is what the owner of an object is to be told.
type Event struct {
	Object corev1.ObjectReference
	// Reason and Action are each one word in CamelCase. Note is any text.
	Reason, Action, Note string
	Warning              bool
	// Routine Events are sent only when no others are waiting.
	Routine bool
	At      time.Time
}

func (w *Writer) toAPI(e *Event) *eventsv1.Event {
	w.serial = max(w.serial+1, e.At.UnixNano())
	event := &eventsv1.Event{
		TypeMeta: metav1.TypeMeta{APIVersion: eventsv1.SchemeGroupVersion.String(), Kind: "Event"},
		ObjectMeta: metav1.ObjectMeta{
			// Kubernetes keeps the Events of objects that have no namespace in the default one.
			Namespace: cmp.Or(e.Object.Namespace, metav1.NamespaceDefault),
			Name:      fmt.Sprintf("%s.%x", stem(e.Object.Name), w.serial),
		},
		Regarding:           e.Object,
		EventTime:           metav1.NewMicroTime(e.At),
		Type:                corev1.EventTypeNormal,
		Reason:              e.Reason,
		Action:              e.Action,
		Note:                note(e.Note),
		ReportingController: w.options.Controller,
		ReportingInstance:   w.options.Instance[:min(len(w.options.Instance), maxInstance)],
	}
	if e.Warning {
		event.Type = corev1.EventTypeWarning
	}
	return event
}

// stem returns the start of an Event's name. Some kinds allow names that an Event cannot have.
func stem(objectName string) string {
	start := strings.TrimRight(objectName[:min(len(objectName), maxStem)], ".-")
	if len(validation.IsDNS1123Subdomain(start)) > 0 {
		return "object"
	}
	return start
}

// note turns text into one line of at most maxNote bytes.
func note(text string) string {
	if len(text) > maxNote {
		text = text[:maxNote-len("...")] + "..."
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, ""))
}
