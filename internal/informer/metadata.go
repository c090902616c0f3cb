package informer

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// lastAppliedKey is the annotation in which kubectl keeps a copy of the whole object.
const lastAppliedKey = "kubectl.kubernetes.io/last-applied-configuration"

// The numbers of some fields in protobuf.
const (
	objectMetadata        = 1
	metadataLabel         = 11
	metadataAnnotation    = 12
	metadataManagedFields = 17
)

// Lean says which labels and annotations are read. An object may then lack the others, and its managed
// fields. That saves decoding over half of a usual object.
type Lean struct {
	Labels bool
	// Annotations are whole keys. AnnotationPrefixes stand for all keys that start with them, except
	// for kubectl's copy of the object.
	Annotations, AnnotationPrefixes []string
}

// HasAnnotation reports whether the annotation with this key is read.
func (l *Lean) HasAnnotation(key string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return slices.Contains(l.Annotations, key) || key != lastAppliedKey && slices.ContainsFunc(l.AnnotationPrefixes, hasPrefix)
}

// Add makes l read all that other does too.
func (l *Lean) Add(other *Lean) {
	l.Labels = l.Labels || other.Labels
	l.Annotations = append(l.Annotations, other.Annotations...)
	l.AnnotationPrefixes = append(l.AnnotationPrefixes, other.AnnotationPrefixes...)
}

// protobufObject is a type of k8s.io/api.
type protobufObject interface {
	metav1.ObjectMetaAccessor
	Unmarshal(data []byte) error
}

// unmarshalObject decodes one object from protobuf, and may overwrite data.
func (c codec) unmarshalObject(data []byte, into metav1.Object) error {
	object, ok := into.(protobufObject)
	if !ok {
		return errNotKubernetes
	}
	meta, hasMeta := object.GetObjectMeta().(*metav1.ObjectMeta)
	number, metadata, rest := cutField(data)
	if c.lean == nil || !hasMeta || number != objectMetadata {
		return object.Unmarshal(data)
	}
	if err := meta.Unmarshal(c.lean.strip(metadata)); err != nil {
		return err
	}
	return object.Unmarshal(rest)
}

// strip removes, in place, the fields of an object's metadata that are not read.
func (l *Lean) strip(metadata []byte) []byte {
	kept := metadata[:0]
	for len(metadata) > 0 {
		number, _, length := protowire.ConsumeField(metadata)
		if length < 0 {
			return append(kept, metadata...) // The decoder says what is wrong with it.
		}
		field := metadata[:length]
		metadata = metadata[length:]
		if l.hasField(number, field) {
			kept = append(kept, field...)
		}
	}
	return kept
}

func (l *Lean) hasField(number protowire.Number, field []byte) bool {
	switch number {
	case metadataManagedFields:
		return false
	case metadataLabel:
		return l.Labels
	case metadataAnnotation:
		_, keyAndValue, _ := cutField(field)
		_, key, _ := cutField(keyAndValue)
		return l.HasAnnotation(string(key))
	}
	return true
}

// cutField returns the first field of a message and all that follows it. The number is 0 unless that
// field has a length, as a string or another message does.
func cutField(message []byte) (number protowire.Number, content, rest []byte) {
	number, form, tagLength := protowire.ConsumeTag(message)
	if tagLength < 0 || form != protowire.BytesType {
		return 0, nil, message
	}
	content, length := protowire.ConsumeBytes(message[tagLength:])
	if length < 0 {
		return 0, nil, message
	}
	return number, content, message[tagLength+length:]
}
