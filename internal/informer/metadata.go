package informer

import (
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LastAppliedKey is the annotation in which kubectl keeps a copy of the whole object.
const LastAppliedKey = "kubectl.kubernetes.io/last-applied-configuration"

// The numbers of some fields in protobuf.
const (
	objectMetadata        = 1
	metadataAnnotation    = 12
	metadataManagedFields = 17
)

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
	if !c.lean || !hasMeta || number != objectMetadata {
		return object.Unmarshal(data)
	}
	if err := meta.Unmarshal(leanMetadata(metadata)); err != nil {
		return err
	}
	return object.Unmarshal(rest)
}

// leanMetadata removes, in place, what [Collection.Lean] allows an object's metadata to lack.
func leanMetadata(metadata []byte) []byte {
	kept := metadata[:0]
	for len(metadata) > 0 {
		number, _, length := protowire.ConsumeField(metadata)
		if length < 0 {
			return append(kept, metadata...) // The decoder says what is wrong with it.
		}
		field := metadata[:length]
		metadata = metadata[length:]
		unread := number == metadataManagedFields || number == metadataAnnotation && isLastApplied(field)
		if !unread {
			kept = append(kept, field...)
		}
	}
	return kept
}

func isLastApplied(annotation []byte) bool {
	_, keyAndValue, _ := cutField(annotation)
	_, key, _ := cutField(keyAndValue)
	return string(key) == LastAppliedKey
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
