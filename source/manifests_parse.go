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
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"
)

// manifestParser visits the Ingresses of YAML or JSON text. After an error, none of them counts.
type manifestParser struct {
	namespace string
	visit     func(*networkingv1.Ingress)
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

// foreign reports whether h is of an API group that has nothing to do with Ingresses, or has its
// own kind of that name. An Ingress with a misspelt group must not pass for one that was removed.
func (h header) foreign() bool {
	group, _, grouped := strings.Cut(h.APIVersion, "/")
	if h.Kind == "Ingress" && strings.HasPrefix(group, "network") && !strings.HasSuffix(group, ".knative.dev") {
		return false
	}
	return grouped && group != networkingv1.GroupName && group != "extensions"
}

func (p manifestParser) addNode(node *yaml.Node) error {
	// What is wrong inside an object of another kind is no concern of ours.
	var h struct {
		header `yaml:",inline"`
		Items  yaml.Node
	}
	if node.Kind == yaml.MappingNode && node.Decode(&h) == nil &&
		(h.foreign() || h.APIVersion == "v1" && h.Kind != "Ingress" && h.Items.IsZero()) {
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
	if h.header == (header{"networking.k8s.io/v1", "Ingress"}) {
		return p.addIngress(document, h.header) // spares a second search for the header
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
			seen[pair], value.Tag = true, "!!str"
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
	switch {
	case h.foreign():
	case strings.EqualFold(h.Kind, "Ingress"):
		return p.addIngress(document, h)
	case h.Kind == "List" || h.Kind == "IngressList":
		if h.Kind = strings.TrimSuffix(h.Kind, "List"); h.Kind == "" {
			h.APIVersion = ""
		}
		for _, item := range object.Items {
			err = cmp.Or(err, p.add(item, h))
		}
		return err
	case object.Spec.Rules != nil:
		return fmt.Errorf("it has an Ingress's rules, but its kind is %q", h.Kind)
	case slices.ContainsFunc(object.Items, looksLikeIngress):
		return fmt.Errorf("it has Ingresses as its items, but its kind is %q and not List", h.Kind)
	}
	return nil
}

func (p manifestParser) addIngress(document []byte, h header) error {
	ing := &networkingv1.Ingress{}
	// A misspelt or misplaced field would silently withdraw names. Older versions have other backends.
	unknown, err := strictjson.UnmarshalStrict(document, ing)
	if err == nil && len(unknown) > 0 && !strings.HasSuffix(h.APIVersion, "/v1beta1") {
		err = unknown[0]
	}
	ing.Namespace = cmp.Or(ing.Namespace, p.namespace)
	switch {
	case err != nil:
	case ing.Name == "":
		err = errors.New("it has no metadata.name")
	case validation.IsDNS1123Subdomain(ing.Name) != nil:
		err = errors.New("metadata.name must be lower-case letters, digits, hyphens and dots")
	case validation.IsDNS1123Label(ing.Namespace) != nil:
		err = errors.New("metadata.namespace must be lower-case letters, digits and hyphens")
	}
	if err != nil {
		return fmt.Errorf("the Ingress %.300q: %w", ing.Name, err)
	}
	p.visit(ing)
	return nil
}
