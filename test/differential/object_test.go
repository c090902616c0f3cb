package differential

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// object is a Kubernetes object, whose parts are in YAML's flow style.
type object struct {
	apiVersion, kind, namespace, name string
	labels, annotations               map[string]string
	spec, status                      string
	// more has the top-level fields of a kind without a spec.
	more        string
	terminating bool
}

// add makes an object with what the filters and templates read, and with no annotation of ours.
func (c *cluster) add(apiVersion, kind, namespace string) *object {
	o := &object{
		apiVersion: apiVersion, kind: kind, namespace: namespace, name: c.unique(strings.ToLower(kind)),
		labels:      map[string]string{"tier": pick(c, "web", "web", "web", "db")},
		annotations: map[string]string{"audience": pick(c, "public", "public", "public", "staff")},
	}
	if c.chance(70) {
		o.labels["address"] = c.ipv4()
	}
	c.objects = append(c.objects, o)
	return o
}

// annotate sets one of our annotations with the given chance.
func (c *cluster) annotate(o *object, percent int, key, value string) {
	if c.chance(percent) {
		o.annotations[c.annotationPrefix+key] = value
	}
}

// annotateCommon sets the annotations that most kinds read, with the given chances for names and for targets.
func (c *cluster) annotateCommon(o *object, hostname, target int) {
	c.annotate(o, hostname, "hostname", c.hostList(c.host))
	c.annotate(o, target, "target", strings.Join(c.targets(c.unique("to")+".example.net"+c.maybe(30, ".")), ","))
	c.annotate(o, 30, "ttl", pick(c, "60", "600", "10m", "soon"))
	c.annotate(o, 10, "controller", pick(c, "dns-controller", "another"))
}

// resource is the object's kind, namespace and name, as ownership records spell them.
func (o *object) resource() string {
	kind := strings.ToLower(o.kind)
	switch o.kind {
	case "Node":
		return "node/" + o.name
	case "DNSEndpoint":
		kind = "crd"
	case "HTTPProxy":
		kind = o.kind
	}
	return kind + "/" + o.namespace + "/" + o.name
}

func (c *cluster) hasResource(resource string) bool {
	return slices.ContainsFunc(c.objects, func(o *object) bool { return o.resource() == resource })
}

func (o *object) String() string {
	metadata := fields("name: "+o.name, field("namespace", o.namespace), "labels: "+textMap(o.labels), "annotations: "+textMap(o.annotations))
	return fields("apiVersion: "+o.apiVersion, "kind: "+o.kind, "metadata: "+metadata, field("spec", o.spec), field("status", o.status), o.more)
}

func (o *object) decode(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	return decode(t, o.String())
}

// describeObjects returns a line for each object.
func (c *cluster) describeObjects() string {
	var lines []string
	for _, o := range c.objects {
		lines = append(lines, "--- "+o.String())
	}
	return strings.Join(lines, "\n")
}

// field is "" if it has no value.
func field(name, value string) string {
	if value == "" {
		return ""
	}
	return name + ": " + value
}

// fields and list leave empty items out.
func fields(items ...string) string { return "{" + join(items) + "}" }

func list(items ...string) string { return "[" + join(items) + "]" }

func join(items []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" }), ", ")
}

func textList(texts ...string) string {
	var items []string
	for _, text := range texts {
		items = append(items, strconv.Quote(text))
	}
	return list(items...)
}

func textMap(texts map[string]string) string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		items = append(items, fmt.Sprintf("%s: %q", key, texts[key]))
	}
	return fields(items...)
}
