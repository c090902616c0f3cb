package informer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

var errNotKubernetes = errors.New("the answer is not that of a Kubernetes API server")

// codec decodes the answers for one resource. A REST client would decode only the types in its
// scheme, and would fail a whole page of JSON over one object.
type codec struct {
	Resource
	objects, events runtime.Decoder
}

func newCodec(resource Resource) codec {
	// With an empty scheme, these decoders fill whichever value they are given.
	scheme := runtime.NewScheme()
	return codec{Resource: resource, objects: protobuf.NewSerializer(scheme, scheme), events: protobuf.NewRawSerializer(scheme, scheme)}
}

// isJSON tells the two formats apart. A server may answer in JSON though protobuf was asked for.
func isJSON(data []byte) bool { return bytes.HasPrefix(data, []byte("{")) }

func (c codec) decodePage(data []byte, visit func(metav1.Object, error)) (metav1.ListMeta, error) {
	if c.NewList == nil || isJSON(data) {
		return c.decodeJSONPage(data, visit)
	}
	list := c.NewList()
	if err := c.decode(data, list); err != nil {
		return metav1.ListMeta{}, fmt.Errorf("%w: %.200s", errNotKubernetes, err.Error())
	}
	// Each item gets memory of its own, so that keeping one does not keep its whole page.
	err := meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		visit(item.(metav1.Object), nil)
		return nil
	})
	page := list.(metav1.ListInterface)
	return metav1.ListMeta{
		ResourceVersion: page.GetResourceVersion(), Continue: page.GetContinue(), RemainingItemCount: page.GetRemainingItemCount(),
	}, err
}

func (c codec) decodeJSONPage(data []byte, visit func(metav1.Object, error)) (metav1.ListMeta, error) {
	var list metav1.List
	if err := kubejson.Unmarshal(data, &list); err != nil || list.ResourceVersion == "" {
		return metav1.ListMeta{}, errNotKubernetes
	}
	for _, item := range list.Items {
		object := c.New()
		malformed := kubejson.Unmarshal(item.Raw, object)
		if object.GetName() == "" {
			return metav1.ListMeta{}, errNotKubernetes
		}
		visit(object, malformed)
	}
	return list.ListMeta, nil
}

func (c codec) decode(data []byte, into any) error {
	object, builtIn := into.(runtime.Object)
	if !builtIn || isJSON(data) {
		return kubejson.Unmarshal(data, into)
	}
	_, _, err := c.objects.Decode(data, nil, object)
	return err
}

// decodeError returns the error that a watch event of the type ERROR carries.
func (c codec) decodeError(data []byte) error {
	var status metav1.Status
	if err := c.decode(data, &status); err != nil {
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
		decoder := json.NewDecoder(buffered)
		return func(event *metav1.WatchEvent) error { return decoder.Decode(event) }
	}
	decoder := streaming.NewDecoder(protobuf.LengthDelimitedFramer.NewFrameReader(io.NopCloser(buffered)), c.events)
	return func(event *metav1.WatchEvent) error {
		_, _, err := decoder.Decode(nil, event)
		return err
	}
}
