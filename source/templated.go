package source

import (
	"slices"
	"strings"
)

// noValue is what a template prints for a key that a map does not have.
const noValue = "<no-value>"

// PointTemplates applies all three templates, for a kind that has no address of its own. Each host of
// --fqdn-template gets each target of --target-template, as PointPlain does. The templates stand back
// for the hosts given, as in [Reading.TemplateHosts]. It returns the hosts that they make.
func (r *Reading) PointTemplates(given []Item) []Item {
	paired := r.PointTemplatePairs(given)
	hosts := r.TemplateHosts(slices.Concat(given, paired))
	if r.kind.templates.targets == nil {
		Drop(hosts, "for this kind, --fqdn-template needs --target-template")
	}
	if len(hosts) > 0 {
		r.PointPlain(hosts, r.TemplateTargets())
	}
	return append(paired, hosts...)
}

// KeepTemplateNames is for an object whose status has no fixed form. If a template may make names from
// the status, and the status or a field that went into a host is missing, its names have lost their address.
func (r *Reading) KeepTemplateNames(hosts []Item, hasStatus bool) {
	mentionsStatus := func(t *nameTemplate) bool { return t != nil && strings.Contains(strings.ToLower(t.text), "status") }
	if !mentionsStatus(r.kind.templates.hosts) && !mentionsStatus(r.kind.templates.pairs) {
		return
	}
	lacksField := slices.ContainsFunc(hosts, func(host Item) bool { return strings.Contains(host.Value, noValue) })
	if !hasStatus || lacksField {
		r.WantUnknown("*")
		r.WhyNoAddress("its status lacks what the template makes its names from")
	}
}

// printedTarget returns a target that a template printed. A field that is not filled in yet is no
// mistake, and only leaves the host without that address.
func printedTarget(value, flag string) Item {
	missing := strings.Contains(value, noValue)
	return Item{Value: value, Field: flag, Dropped: reasonIf(missing, "the object lacks a field that the template reads")}
}
