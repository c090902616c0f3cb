package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// HostAnnotation returns the hosts of an annotation such as "hostname". They are left out if the
// options ignore such annotations.
func (r *Reading) HostAnnotation(name string) []Item {
	return Drop(r.Annotation(name).Items(), reasonIf(r.kind.opts.IgnoreHostnameAnnotation, "--ignore-hostname-annotation is set"))
}

// HostnameSource reads an annotation such as "ingress-hostname-source". It says why the hosts of
// the spec, or those of the hostname annotation, are left out, in the form that [Drop] takes.
func (r *Reading) HostnameSource(name string) (notSpec, notAnnotation string) {
	switch found := r.Annotation(name); {
	case !found.Present():
	case strings.EqualFold(found.Value, "annotation-only"):
		notSpec = found.Field() + " is annotation-only"
	case strings.EqualFold(found.Value, "defined-hosts-only"):
		notAnnotation = found.Field() + " is defined-hosts-only"
	default:
		r.Refuse(fmt.Sprintf("%s is %.100q: write annotation-only or defined-hosts-only, or remove it", found.Field(), found.Value))
	}
	return notSpec, notAnnotation
}

// TemplateHosts returns the hosts of --fqdn-template. There are none if any of the hosts given is
// meant to be published, unless the options combine the two.
func (r *Reading) TemplateHosts(given []Item) []Item {
	template := r.kind.templates.hosts
	if template == nil || !r.kind.opts.CombineFQDNAnnotation && r.AnyMeant(given) {
		return nil
	}
	output, ok := r.runTemplate(template)
	if ok && len(r.Annotation("target").Items()) == 0 && r.awaitsAddress(template, output, endpoint.SplitList) {
		// Otherwise a status that is cleared for a moment would pass for giving the names up.
		r.Refuse("--fqdn-template makes its names from the load balancer's address, and it has none")
	}
	return listItems(output, template.flag)
}

// TemplateTargets returns the targets of --target-template.
func (r *Reading) TemplateTargets() []Item {
	template := r.kind.templates.targets
	if template == nil {
		return nil
	}
	output, _ := r.runTemplate(template)
	var targets []Item
	for _, value := range endpoint.SplitList(output) {
		targets = append(targets, printedTarget(value, template.flag))
	}
	return targets
}

// PointTemplatePairs points each host of --fqdn-target-template at its target, as PointPlain does,
// and returns the hosts. Like [Reading.TemplateHosts], it stands back for the hosts given.
func (r *Reading) PointTemplatePairs(given []Item) []Item {
	template := r.kind.templates.pairs
	if template == nil || !r.kind.opts.CombineFQDNAnnotation && r.AnyMeant(given) {
		return nil
	}
	output, ok := r.runTemplate(template)
	if ok && r.awaitsAddress(template, output, hostsOfPairs) {
		r.Refuse("--fqdn-target-template makes its names from the load balancer's address, and it has none")
	}
	var hosts []Item
	for _, pair := range endpoint.SplitList(output) {
		host, target, isPair := strings.Cut(pair, ":")
		if !isPair {
			r.Refuse(fmt.Sprintf("%s prints %.300q, which is not HOST:TARGET", template.flag, pair))
		}
		hosts = append(hosts, Item{Value: host, Field: template.flag})
		r.PointPlain(hosts[len(hosts)-1:], []Item{printedTarget(target, template.flag)})
	}
	return hosts
}

func (r *Reading) runTemplate(template *nameTemplate) (output string, ok bool) {
	output, err := template.run(r.kind.templateData(r.object))
	if err != nil {
		r.Refuse(fmt.Sprintf("%s fails on it: %.500q", template.flag, err))
	}
	return output, err == nil
}

// awaitsAddress reports whether the object has no address, and would get other hosts with one.
func (r *Reading) awaitsAddress(template *nameTemplate, output string, hostsIn func(...string) []string) bool {
	if r.kind.addSampleAddress == nil {
		return false
	}
	later := r.kind.templateData(r.object)
	if !r.kind.addSampleAddress(later) {
		return false
	}
	laterOutput, err := template.run(later)
	return err != nil || !slices.Equal(sortedSet(hostsIn(laterOutput)), sortedSet(hostsIn(output)))
}

// hostsOfPairs returns the hosts in lists of HOST:TARGET.
func hostsOfPairs(lists ...string) []string {
	hosts := endpoint.SplitList(lists...)
	for i, pair := range hosts {
		hosts[i], _, _ = strings.Cut(pair, ":")
	}
	return hosts
}

// TemplatesReplace says why a name that every object of the kind has is left out, in the form that
// [Drop] takes: a template gives names, and the options do not combine the two.
func (r *Reading) TemplatesReplace() string {
	given := cmp.Or(r.kind.templates.hosts, r.kind.templates.pairs)
	if given == nil || r.kind.opts.CombineFQDNAnnotation {
		return ""
	}
	return given.flag + " replaces it"
}

// AnyMeant reports whether any of the hosts is meant to be published, so that a fallback stands back.
func (r *Reading) AnyMeant(hosts []Item) bool { return slices.ContainsFunc(hosts, r.isMeant) }

// isMeant reports whether a host was meant to be published, even if it is misspelt. One with a
// single label, such as "app", serves only inside a network.
func (r *Reading) isMeant(host Item) bool {
	if host.Dropped != "" || strings.TrimSpace(host.Value) == "" {
		return false
	}
	name, err := endpoint.ParseName(host.Value)
	return err != nil || strings.Contains(name, ".") && !r.isExcluded(name)
}

func reasonIf(applies bool, reason string) string {
	if applies {
		return reason
	}
	return ""
}

func (r *Reading) readExclusions() {
	found := r.Annotation("exclude-hostnames")
	for _, item := range found.Items() {
		name, err := endpoint.ParseName(item.Value)
		if err != nil {
			// Going on would publish the very host that was to be left out.
			r.Refuse(notADNSName(item, err))
			continue
		}
		r.excluded = append(r.excluded, name)
	}
	r.excluded = sortedSet(r.excluded)
}

func (r *Reading) isExcluded(name string) bool {
	_, excluded := slices.BinarySearch(r.excluded, name)
	return excluded
}

func notADNSName(item Item, cause error) string {
	return fmt.Sprintf("%s: %.300q is not a DNS name: %v; correct or remove it", item.Field, item.Value, cause)
}

// addHosts puts hosts into the trace, and returns the names that they give.
func (r *Reading) addHosts(hosts []Item) []string {
	first := len(r.trace.Hosts)
	for _, host := range hosts {
		if strings.TrimSpace(host.Value) == "" {
			continue
		}
		name, err := endpoint.ParseName(host.Value)
		if err == nil {
			host.Value = name
		}
		switch {
		case host.Dropped != "":
		case err != nil:
			host.Dropped = "it is not a DNS name: " + err.Error()
			r.Warn(host.Value, notADNSName(host, err))
		case r.isExcluded(name):
			host.Dropped = "it is listed in " + r.Annotation("exclude-hostnames").Field()
		}
		r.trace.Hosts = append(r.trace.Hosts, host)
	}
	return used(r.trace.Hosts[first:])
}
