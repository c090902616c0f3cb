package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// manifestParser visits the objects of YAML or JSON text, once for each input that reads their kind.
// After an error, none of them counts.
type manifestParser struct {
	namespace string
	inputs    []*input
	visit     func(*input, metav1.Object)
	// onDefaultNamespace, if set, is told of each object that names no namespace, before it is visited.
	onDefaultNamespace func(metav1.Object)
}

// parse takes a YAML or JSON stream in UTF-8.
func (p manifestParser) parse(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("it is empty, as a command that failed leaves it; if that is meant, remove it or write a comment in it")
	}
	// YAML takes most JSON, but neither several values in a row nor every escape.
	documents, isJSON := splitJSON(data)
	if !isJSON {
		return p.addYAML(data)
	}
	for _, document := range documents {
		if err := p.addJSON(document.text); err != nil {
			return fmt.Errorf("line %d: %w", lineAt(data, document.offset)+lineInJSON(document.text, err)-1, err)
		}
	}
	return nil
}

type jsonDocument struct {
	text   json.RawMessage
	offset int
}

func splitJSON(data []byte) (documents []jsonDocument, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		var text json.RawMessage
		if err := decoder.Decode(&text); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, jsonDocument{text: text, offset: int(decoder.InputOffset()) - len(text)})
	}
}

func (p manifestParser) addJSON(document []byte) error { return p.add(document, header{}) }

func (p manifestParser) addYAML(stream []byte) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(stream)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return syntaxProblem(stream, err)
		}
		node := document.Content[0]
		if !p.mayRead(node) {
			continue
		}
		text, err := toJSON(node)
		if err != nil {
			return err
		}
		if err := p.addJSON(text); err != nil {
			return fmt.Errorf("line %d: %w", lineOf(node, err), err)
		}
	}
}

// reads reports whether any input reads objects with the header.
func (p manifestParser) reads(h header) bool {
	return slices.ContainsFunc(p.inputs, func(in *input) bool { return h.describes(&in.api) })
}

// listed returns the header that a list implies for its items, if h is that of a list that is read.
func (p manifestParser) listed(h header) (items header, isList bool) {
	if h.Kind == "List" {
		return header{}, !h.foreign()
	}
	kind, isList := strings.CutSuffix(h.Kind, "List")
	items = header{APIVersion: h.APIVersion, Kind: kind}
	return items, isList && p.reads(items)
}

// resembled returns the type that h is, or is meant to be, or nil.
func (p manifestParser) resembled(h header) *apiType {
	for _, in := range p.inputs {
		if h.resembles(&in.api) {
			return &in.api
		}
	}
	return nil
}

// mayRead is false for an object of another kind. What is wrong inside that is no concern of ours.
func (p manifestParser) mayRead(node *yaml.Node) bool {
	var h struct {
		header `yaml:",inline"`
		Items  yaml.Node
	}
	if node.Kind != yaml.MappingNode || node.Decode(&h) != nil {
		return true
	}
	_, isList := p.listed(h.header)
	isOther := h.Kind != "" && (h.foreign() || h.APIVersion == "v1" && h.Items.IsZero())
	return isList || !isOther || p.reads(h.header) || p.resembled(h.header) != nil
}

func toJSON(node *yaml.Node) ([]byte, error) {
	if err := keepText(node, false); err != nil {
		return nil, err
	}
	var value any
	err := node.Decode(&value)
	if repeated, ok := errors.AsType[*yaml.TypeError](err); ok {
		return nil, errors.New(repeated.Errors[0])
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: in this document, %s", node.Line, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	document, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: this document has a value that JSON cannot hold", node.Line)
	}
	return document, nil
}

// keepText makes keys, labels, annotations and what JSON has no type for the text that was typed, so
// that `ttl: 60` needs no quotes. It drops a pair that is repeated exactly, as Helm charts are wont to write.
func keepText(node *yaml.Node, values bool) error {
	if node.Tag == "!!timestamp" || node.Tag == "!!float" && strings.ContainsAny(node.Value, "nN") { // .inf and .nan
		node.Tag = "!!str"
	}
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			if err := keepText(child, false); err != nil {
				return err
			}
		}
		return nil
	}
	seen := map[[2]string]bool{}
	pairs := node.Content[:0]
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if cmp.Or(key.Alias, key).Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: a key is not text", key.Line)
		}
		if key.Kind == yaml.ScalarNode && key.Tag != "!!merge" {
			key.Tag = "!!str"
		}
		if values && value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
			pair := [2]string{key.Value, value.Value}
			if seen[pair] {
				continue
			}
			seen[pair] = true
			value.Tag = "!!str"
		}
		if err := keepText(value, key.Value == "labels" || key.Value == "annotations"); err != nil {
			return err
		}
		pairs = append(pairs, key, value)
	}
	node.Content = pairs
	return nil
}

// outline is enough of an object to tell an Ingress or a List, even if its kind is misspelt.
type outline struct {
	header
	Metadata *struct{}         `json:"metadata"`
	Items    []json.RawMessage `json:"items"`
	Spec     struct {
		Rules json.RawMessage `json:"rules"`
	} `json:"spec"`
}

func looksLikeIngress(item json.RawMessage) bool {
	var object outline
	return json.Unmarshal(item, &object) == nil && !object.foreign() && (object.Kind == "Ingress" || object.Spec.Rules != nil)
}

// add takes one JSON value. The items of a typed list have no header of their own, and get implied.
func (p manifestParser) add(document json.RawMessage, implied header) error {
	switch document[0] {
	case 'n':
		return nil
	case '[':
		var items []json.RawMessage
		if err := json.Unmarshal(document, &items); err != nil {
			return err
		}
		return p.addItems(items, header{})
	case '{':
	default:
		return errors.New("it is plain text, not a Kubernetes object")
	}
	var object outline
	_ = json.Unmarshal(document, &object) // On a field of another type it still fills the rest.
	h := header{APIVersion: cmp.Or(object.APIVersion, implied.APIVersion), Kind: cmp.Or(object.Kind, implied.Kind)}
	if p.reads(h) {
		return p.addObject(document, h)
	}
	if items, isList := p.listed(h); isList {
		var list struct{ Items []json.RawMessage }
		if json.Unmarshal(document, &list) != nil {
			return fieldErrorf(fieldPath{"items"}, "the items of a %s must be a list", h.Kind)
		}
		return within(p.addItems(list.Items, items), "items")
	}
	return p.checkOther(object, h)
}

func (p manifestParser) addItems(items []json.RawMessage, implied header) error {
	for i, item := range items {
		if err := p.add(item, implied); err != nil {
			return within(err, itemStep(i))
		}
	}
	return nil
}

// checkOther returns an error for an object that is not read, but looks as if it should be.
func (p manifestParser) checkOther(object outline, h header) error {
	kind := fieldPath{"kind"}
	if t := p.resembled(h); t != nil {
		version := schema.GroupVersion{Group: t.Group, Version: t.Versions[0]}
		return fieldErrorf(kind, "its kind is %+.100q and its apiVersion %+.100q; write %s and %s", h.Kind, h.APIVersion, t.kind, version)
	}
	inGroup := func(in *input) bool { return h.inGroupOf(&in.api) }
	switch {
	case h.Kind == "" && object.Metadata != nil && slices.ContainsFunc(p.inputs, inGroup):
		return fieldErrorf(kind, "it has no kind")
	case h.foreign() || !p.reads(header{Kind: "Ingress"}):
	case object.Spec.Rules != nil:
		return fieldErrorf(kind, "it has an Ingress's rules, but its kind is %.100q", h.Kind)
	case slices.ContainsFunc(object.Items, looksLikeIngress):
		return fieldErrorf(kind, "it has Ingresses as its items, but its kind is %.100q and not List", h.Kind)
	}
	return nil
}

func (p manifestParser) addObject(document []byte, h header) error {
	for _, in := range p.inputs {
		if !h.describes(&in.api) {
			continue
		}
		object, err := decodeObject(document, h, in)
		if err == nil {
			err = p.place(object, &in.api)
		}
		if err != nil {
			return fmt.Errorf("the %s %.300q: %w", in.api.kind, object.GetName(), err)
		}
		in.api.predict(object, nil)
		p.visit(in, object)
	}
	return nil
}

// place gives an object its namespace, and checks that and its name.
func (p manifestParser) place(object metav1.Object, t *apiType) error {
	if t.clusterScoped {
		object.SetNamespace("")
	} else if object.GetNamespace() == "" {
		object.SetNamespace(p.namespace)
		if p.onDefaultNamespace != nil {
			p.onDefaultNamespace(object)
		}
	}
	switch {
	case object.GetName() == "":
		return fieldErrorf(fieldPath{"metadata"}, "it has no metadata.name")
	case validation.IsDNS1123Subdomain(object.GetName()) != nil:
		return fieldErrorf(fieldPath{"metadata", "name"}, "metadata.name must be lower-case letters, digits, hyphens and dots")
	case !t.clusterScoped && validation.IsDNS1123Label(object.GetNamespace()) != nil:
		return fieldErrorf(fieldPath{"metadata", "namespace"}, "metadata.namespace must be lower-case letters, digits and hyphens")
	}
	return nil
}
