package informer

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
)

var errNotKubernetes = errors.New("the answer is not that of a Kubernetes API server")

// visitor gets one object. Malformed is set if the object's JSON did not fit its Go type.
type visitor = func(object metav1.Object, malformed error)

// codec decodes the answers for one resource. A REST client would decode only the types in its
// scheme, and would fail a whole page of JSON over one object.
type codec struct {
	Resource
	lean *Lean
	json jsonCodec
	// enveloped decodes protobuf in its envelope, and bare decodes it without.
	enveloped, bare runtime.Decoder
}

func newCodec(c Collection) codec {
	// With an empty scheme, these decoders fill whichever value they are given.
	scheme := runtime.NewScheme()
	return codec{
		Resource: c.Resource, lean: c.Lean, json: newJSONCodec(c.New),
		enveloped: protobuf.NewSerializer(scheme, scheme), bare: protobuf.NewRawSerializer(scheme, scheme),
	}
}

// isJSON tells the two formats apart. A server may answer in JSON though protobuf was asked for.
func isJSON(data []byte) bool { return bytes.HasPrefix(data, []byte("{")) }

// readList hands the items of a list to visit as they arrive, so that the list is never held whole.
func (c codec) readList(body io.Reader, visit visitor) (meta metav1.ListMeta, err error) {
	buffered := bufio.NewReader(body)
	start, err := buffered.Peek(len(protobufPrefix))
	switch {
	case err != nil:
	case string(start) == protobufPrefix:
		meta, err = c.readProtobufList(buffered, visit)
	default:
		meta, err = c.json.readList(buffered, visit)
	}
	switch {
	case errors.Is(err, errCutShort):
		return meta, err
	case err != nil || meta.ResourceVersion == "":
		return meta, errNotKubernetes
	}
	return meta, nil
}

// decodeObject decodes the object of a watch event.
func (c codec) decodeObject(data []byte, into metav1.Object) error {
	if isJSON(data) {
		return c.json.decode(data, into)
	}
	var envelope runtime.Unknown
	if _, _, err := c.enveloped.Decode(data, nil, &envelope); err != nil {
		return err
	}
	return c.unmarshalObject(envelope.Raw, into)
}

// decodeError returns the error that a watch event of the type ERROR carries.
func (c codec) decodeError(data []byte) error {
	var status metav1.Status
	var err error
	if isJSON(data) {
		err = c.json.decode(data, &status)
	} else {
		_, _, err = c.enveloped.Decode(data, nil, &status)
	}
	if err != nil {
		return errNotKubernetes
	}
	return &apierrors.StatusError{ErrStatus: status}
}

// eventReader waits for the first event of a watch, and returns a function that reads one event.
func (c codec) eventReader(body io.Reader) (read func(*metav1.WatchEvent) error) {
	buffered := bufio.NewReader(body)
	first, err := buffered.Peek(1)
	if err != nil {
		return func(*metav1.WatchEvent) error { return err }
	}
	if isJSON(first) {
		return c.json.eventReader(buffered)
	}
	decoder := streaming.NewDecoder(protobuf.LengthDelimitedFramer.NewFrameReader(io.NopCloser(buffered)), c.bare)
	return func(event *metav1.WatchEvent) error {
		_, _, err := decoder.Decode(nil, event)
		return err
	}
}
