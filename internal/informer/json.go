package informer

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// jsonCodec decodes JSON, which is all that a server has for custom resources. It uses the mirror of
// encoding/json/v2, which reads a stream and takes a third of the time of Kubernetes' own decoder.
type jsonCodec struct {
	newObject func() metav1.Object
	options   json.Options
}

func newJSONCodec(newObject func() metav1.Object) jsonCodec {
	special := json.JoinUnmarshalers(
		// Nothing reads the managed fields, which are a third of a usual object.
		json.UnmarshalFromFunc(func(in *jsontext.Decoder, _ *[]metav1.ManagedFieldsEntry) error { return in.SkipValue() }),
		// Kubernetes keeps whole numbers as integers, so that a template does not print 1e+06.
		json.UnmarshalFunc(func(data []byte, value *any) error { return kubejson.Unmarshal(data, value) }),
	)
	options := json.JoinOptions(json.WithUnmarshalers(special), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return jsonCodec{newObject: newObject, options: options}
}

// decode fills in all that fits, even if it fails.
func (c jsonCodec) decode(data []byte, into any) error {
	if json.Unmarshal(data, into, c.options) == nil {
		return nil
	}
	// This decoder goes on after a field of the wrong type, so a malformed object still gets its name.
	return kubejson.Unmarshal(data, into)
}

// readList hands the items of a list to visit as they arrive.
func (c jsonCodec) readList(body io.Reader, visit visitor) (metav1.ListMeta, error) {
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []jsonItem      `json:"items"`
	}
	items := json.UnmarshalFromFunc(func(in *jsontext.Decoder, _ *jsonItem) error { return c.readItem(in, visit) })
	err := json.UnmarshalRead(body, &list, c.options, json.WithUnmarshalers(items))
	return list.Metadata, err
}

// jsonItem takes the place of an item that has been visited.
type jsonItem struct{}

func (c jsonCodec) readItem(in *jsontext.Decoder, visit visitor) error {
	data, err := in.ReadValue()
	if err != nil {
		return err
	}
	object := c.newObject()
	malformed := c.decode(data, object)
	if object.GetName() == "" {
		return errNotKubernetes
	}
	visit(object, malformed)
	return nil
}

// eventReader returns a function that reads one event of a watch.
func (c jsonCodec) eventReader(body io.Reader) (read func(*metav1.WatchEvent) error) {
	in := jsontext.NewDecoder(body, c.options)
	return func(event *metav1.WatchEvent) error { return json.UnmarshalDecode(in, event) }
}
