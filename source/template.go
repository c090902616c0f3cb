package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
)

const (
	// maxTemplateValue bounds a string that a template builds and does not print.
	maxTemplateValue = 1 << 20
	// maxTemplateTime stops a template whose steps are few but slow.
	maxTemplateTime = 5 * time.Second
)

var (
	errUnknownSource = errors.New("no such source")
	errValueTooLong  = fmt.Errorf("the result is longer than %d bytes", maxTemplateValue)
)

// templates are the three templates, parsed for one kind. One that is not set is nil.
type templates struct{ hosts, targets, pairs *nameTemplate }

func (t templates) all() []*nameTemplate { return []*nameTemplate{t.hosts, t.targets, t.pairs} }

func (t templates) any() bool { return t != templates{} }

// nameTemplate runs on data that any author of an object chooses, and on the path of every other
// object, so its output and its work are bounded.
type nameTemplate struct {
	parsed *template.Template
	text   string
	field  option.Field
	flag   string
}

func parseTemplates(opts *Options, source string) (t templates, err error) {
	t.hosts, err = parseTemplate(opts.FQDNTemplates, "FQDNTemplates", "--fqdn-template", source)
	if err != nil {
		return t, err
	}
	t.targets, err = parseTemplate(opts.TargetTemplates, "TargetTemplates", "--target-template", source)
	if err != nil {
		return t, err
	}
	t.pairs, err = parseTemplate(opts.FQDNTargetTemplates, "FQDNTargetTemplates", "--fqdn-target-template", source)
	return t, err
}

func parseTemplate(texts []string, field option.Field, flag, source string) (*nameTemplate, error) {
	if len(endpoint.SplitList(texts...)) == 0 {
		return nil, nil
	}
	t := &nameTemplate{text: strings.Join(texts, ","), field: field, flag: flag}
	var err error
	t.parsed, err = template.New("fqdn").Funcs(templateFuncs(source)).Parse(t.text)
	if err != nil {
		return nil, t.optionError(err)
	}
	for _, defined := range t.parsed.Templates() {
		meterLists(defined.Root)
	}
	return t, nil
}

func (t *nameTemplate) optionError(err error) error {
	return option.Errorf("%s %q: %w", t.field, t.text, err)
}

// checkTemplateFields refuses a template that parses, and would then fail on every object of every
// kind, because it misspells a field or a source.
func checkTemplateFields(kinds []*kind) error {
	for i, t := range kinds[0].templates.all() {
		if t == nil {
			continue
		}
		var err error
		fitsSome := slices.ContainsFunc(kinds, func(k *kind) bool {
			_, err = k.templates.all()[i].run(k.templateData(k.api.New()))
			return !isMisspelling(err)
		})
		if !fitsSome {
			return t.optionError(err)
		}
	}
	return nil
}

// isMisspelling tells these errors from those that only an empty object causes. A value of no fixed
// type, such as fromJson returns, may have the field in a real object.
func isMisspelling(err error) bool {
	if err == nil {
		return false
	}
	message := err.Error()
	return errors.Is(err, errUnknownSource) || strings.Contains(message, "can't evaluate field") && !strings.Contains(message, "interface")
}

// meterLists starts every template and loop body with an empty text. Writing it lets the output
// count, and stop, a loop or a recursion that prints nothing; text/template has no other hook.
func meterLists(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		meterLists(branch.List)
		meterLists(branch.ElseList)
	}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
}

func (t *nameTemplate) run(data metav1.Object) (string, error) {
	out := meteredOutput{began: time.Now()}
	if err := t.parsed.Execute(&out, data); err != nil {
		return "", err
	}
	// The space in what a missing map key prints would split one bad name into two.
	return strings.ReplaceAll(out.text.String(), "<no value>", noValue), nil
}

type meteredOutput struct {
	text  strings.Builder
	steps int
	began time.Time
}

func (m *meteredOutput) Write(p []byte) (int, error) {
	m.steps++
	switch {
	case m.text.Len()+len(p) > MaxTemplateOutput:
		return 0, fmt.Errorf("it prints more than %d bytes", MaxTemplateOutput)
	case m.steps > MaxTemplateSteps:
		return 0, fmt.Errorf("it takes more than %d steps", MaxTemplateSteps)
	case time.Since(m.began) > maxTemplateTime:
		return 0, fmt.Errorf("it takes longer than %s", maxTemplateTime)
	}
	return m.text.Write(p)
}

func templateFuncs(source string) template.FuncMap {
	funcs := template.FuncMap{
		"contains":   strings.Contains,
		"trimPrefix": strings.TrimPrefix,
		"trimSuffix": strings.TrimSuffix,
		"trim":       strings.TrimSpace,
		"toLower":    strings.ToLower,
		"isSource":   func(name string) (bool, error) { return isSource(name, source) },
		"isIPv4":     func(text string) bool { addr, _ := netip.ParseAddr(text); return addr.Is4() },
		"isIPv6":     func(text string) bool { addr, _ := netip.ParseAddr(text); return addr.Is6() },
		"hasKey":     func(set map[string]string, key string) (found bool) { _, found = set[key]; return found },
		"fromJson": func(text string) (value any) {
			if json.Unmarshal([]byte(text), &value) != nil {
				return nil
			}
			return value
		},
		"replace": func(from, to, text string) (string, error) {
			if len(text)+strings.Count(text, from)*(len(to)-len(from)) > maxTemplateValue {
				return "", errValueTooLong
			}
			return strings.ReplaceAll(text, from, to), nil
		},
		"printf": func(format string, args ...any) (string, error) { return bounded(fmt.Sprintf(format, args...)) },
	}
	// Each of these built-in functions can double a variable on every turn of a loop.
	for name, builtin := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		funcs[name] = func(args ...any) (string, error) { return bounded(builtin(args...)) }
	}
	return funcs
}

func bounded(text string) (string, error) {
	if len(text) > maxTemplateValue {
		return "", errValueTooLong
	}
	return text, nil
}

// isSource knows all of ExternalDNS's sources, so that a template shared with them works here.
func isSource(name, source string) (bool, error) {
	switch strings.ToLower(name) {
	case strings.ToLower(source):
		return true, nil
	case "ambassador-host", "connector", "contour-httpproxy", "crd", "empty", "f5-transportserver",
		"f5-virtualserver", "fake", "gateway-grpcroute", "gateway-httproute", "gateway-tcproute",
		"gateway-tlsroute", "gateway-udproute", "gloo-proxy", "ingress", "istio-gateway", "istio-virtualservice",
		"kong-tcpingress", "node", "openshift-route", "pod", "service", "skipper-routegroup",
		"traefik-proxy", "unstructured":
		return false, nil
	}
	return false, fmt.Errorf("%w: %q", errUnknownSource, name)
}
