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
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"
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
		if err := p.addJSON(document); err != nil {
			return err
		}
	}
	return nil
}

func splitJSON(data []byte) (documents []json.RawMessage, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		var document json.RawMessage
		if err := decoder.Decode(&document); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, document)
	}
}

func (p manifestParser) addJSON(document []byte) error { return p.add(document, header{}) }

func (p manifestParser) addYAML(stream []byte) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(stream)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := p.addNode(document.Content[0]); err != nil {
			return fmt.Errorf("the document at line %d: %w", document.Content[0].Line, err)
		}
	}
}

type header struct {
	APIVersion string `json:"apiVersion" yaml:"apiVersion"`
	Kind       string `json:"kind" yaml:"kind"`
}

// describes reports whether h is the header of an object of the type. An Ingress with an old or
// misspelt group must not pass for one that was removed. Knative has its own kind of that name.
func (h header) describes(t *apiType) bool {
	if !t.hasKind(h.Kind) {
		return false
	}
	group, _, grouped := strings.Cut(h.APIVersion, "/")
	switch {
	case !grouped:
		return t.builtIn() || t.Group == ""
	case isIngress(t):
		return group == "extensions" || strings.HasPrefix(group, "network") && !strings.HasSuffix(group, ".knative.dev")
	}
	return group == t.Group
}

func isIngress(t *apiType) bool { return t.Group == networkingv1.GroupName && t.kind == "Ingress" }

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

// foreign reports whether h is of a named API group in which there have never been Ingresses.
func (h header) foreign() bool {
	group, _, grouped := strings.Cut(h.APIVersion, "/")
	return grouped && group != networkingv1.GroupName && group != "extensions"
}

func (p manifestParser) addNode(node *yaml.Node) error {
	// What is wrong inside an object of another kind is no concern of ours.
	var h struct {
		header `yaml:",inline"`
		Items  yaml.Node
	}
	hasHeader := node.Kind == yaml.MappingNode && node.Decode(&h) == nil
	_, isList := p.listed(h.header)
	if hasHeader && !p.reads(h.header) && !isList && (h.foreign() || h.APIVersion == "v1" && h.Items.IsZero()) {
		return nil
	}
	keepText(node, false)
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	document, err := json.Marshal(value)
	if err != nil {
		return errors.New("it holds a key or value that is no text, such as a template that was not rendered")
	}
	if p.reads(h.header) {
		return p.addObject(document, h.header)
	}
	return p.addJSON(document)
}

// keepText makes keys, labels and annotations the text that was typed, so that `ttl: 60` needs no
// quotes. It drops a pair that is repeated exactly, as Helm charts are wont to write.
func keepText(node *yaml.Node, values bool) {
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			keepText(child, false)
		}
		return
	}
	seen := map[[2]string]bool{}
	pairs := node.Content[:0]
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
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
		keepText(value, key.Value == "labels" || key.Value == "annotations")
		pairs = append(pairs, key, value)
	}
	node.Content = pairs
}

// outline is enough of an object to tell an Ingress or a List, even if its kind is misspelt.
type outline struct {
	header
	Items []json.RawMessage `json:"items"`
	Spec  struct {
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
		return p.add(fmt.Appendf(nil, `{"kind":"List","items":%s}`, document), header{})
	case '{':
	default:
		return errors.New("it is plain text, not a Kubernetes object")
	}
	var object outline
	err := json.Unmarshal(document, &object) // on a field of another type it still fills the rest
	h := header{APIVersion: cmp.Or(object.APIVersion, implied.APIVersion), Kind: cmp.Or(object.Kind, implied.Kind)}
	items, isList := p.listed(h)
	switch {
	case p.reads(h):
		return p.addObject(document, h)
	case isList:
		for _, item := range object.Items {
			err = cmp.Or(err, p.add(item, items))
		}
		return err
	case h.foreign() || !p.reads(header{Kind: "Ingress"}):
	case object.Spec.Rules != nil:
		return fmt.Errorf("it has an Ingress's rules, but its kind is %q", h.Kind)
	case slices.ContainsFunc(object.Items, looksLikeIngress):
		return fmt.Errorf("it has Ingresses as its items, but its kind is %q and not List", h.Kind)
	}
	return nil
}

func (p manifestParser) addObject(document []byte, h header) error {
	for _, in := range p.inputs {
		if !h.describes(&in.api) {
			continue
		}
		object := in.api.New()
		if err := p.decode(document, h, &in.api, object); err != nil {
			return fmt.Errorf("the %s %.300q: %w", in.api.kind, object.GetName(), err)
		}
		in.api.predict(object, nil)
		p.visit(in, object)
	}
	return nil
}

func (p manifestParser) decode(document []byte, h header, t *apiType, object metav1.Object) error {
	unknown, err := strictjson.UnmarshalStrict(document, object)
	if err != nil {
		return err
	}
	// A misspelt or misplaced field would silently withdraw names. But the struct of a custom kind
	// has only some of its fields, and older versions of a built-in kind have others.
	if len(unknown) > 0 && t.builtIn() && !strings.HasSuffix(h.APIVersion, "/v1beta1") {
		return unknown[0]
	}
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
		return errors.New("it has no metadata.name")
	case validation.IsDNS1123Subdomain(object.GetName()) != nil:
		return errors.New("metadata.name must be lower-case letters, digits, hyphens and dots")
	case !t.clusterScoped && validation.IsDNS1123Label(object.GetNamespace()) != nil:
		return errors.New("metadata.namespace must be lower-case letters, digits and hyphens")
	}
	return nil
}
