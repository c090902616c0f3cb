package source

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// targetRules are the options that replace, add or drop targets.
type targetRules struct {
	forced                  []string
	include, exclude, nat64 []netip.Prefix
}

func newTargetRules(opts *Options) (rules targetRules, err error) {
	for _, text := range flatten(opts.DefaultTargets) {
		target, err := endpoint.ParseTarget(text)
		if err != nil {
			return rules, option.Errorf("%s: %q: %w", option.Field("DefaultTargets"), text, err)
		}
		if opts.ForceDefaultTargets {
			rules.forced = append(rules.forced, target)
		}
	}
	rules.include, err = parseNets("TargetNets", opts.TargetNets)
	if err != nil {
		return rules, err
	}
	rules.exclude, err = parseNets("ExcludeTargetNets", opts.ExcludeTargetNets)
	if err != nil {
		return rules, err
	}
	rules.nat64, err = parseNets("NAT64Networks", opts.NAT64Networks)
	if err != nil {
		return rules, err
	}
	for _, prefix := range rules.nat64 {
		if prefix.Bits() != 96 {
			return rules, option.Errorf("%s: %s is not a /96 network", option.Field("NAT64Networks"), prefix)
		}
	}
	return rules, nil
}

// addTargets puts targets into the trace, and returns those to use. givenUp is set if there were
// some, and the filters took them all. named says whether any host is to get them.
func (r *Reading) addTargets(chosen Annotation, found []Item, named bool) (targets []string, givenUp bool) {
	rules := &r.kind.targets
	replaced := reasonIf(rules.forced != nil, "--force-default-targets replaces it")
	items := r.parseTargets(chosen.Items(), replaced)
	if len(items) > 0 && replaced == "" {
		replaced = chosen.Field() + " replaces it"
		r.claim.ExplicitTargets = r.claim.ExplicitTargets || named
	}
	for _, item := range r.parseTargets(found, replaced) {
		if item.Dropped == "" {
			item.Dropped = whyNotMeant(item.Value)
			if item.Dropped != "" && named {
				r.Warn("", fmt.Sprintf("%s: %q is ignored: %s; to publish it, put it in the target annotation", item.Field, item.Value, item.Dropped))
			}
		}
		items = append(items, item)
	}
	for _, target := range rules.forced {
		items = append(items, Item{Value: target, Field: "--default-targets"})
	}
	hadAny := slices.ContainsFunc(items, func(item Item) bool { return item.Dropped == "" })
	items = rules.filter(rules.withNAT64(items))
	r.trace.Targets = append(r.trace.Targets, items...)
	targets = used(items)
	return targets, hadAny && len(targets) == 0
}

// parseTargets returns canonical copies of the items that are not empty. If replaced is set, it is
// why they are left out, and none of them can then refuse the object.
func (r *Reading) parseTargets(written []Item, replaced string) []Item {
	var items []Item
	for _, item := range written {
		if item.Value == "" {
			continue
		}
		item.Dropped = cmp.Or(item.Dropped, replaced)
		target, err := endpoint.ParseTarget(item.Value)
		if err == nil {
			item.Value = target
		} else if item.Dropped == "" {
			item.Dropped = err.Error()
			r.Refuse(fmt.Sprintf("%s: %.300q: %v; correct or remove it", item.Field, item.Value, err))
		}
		items = append(items, item)
	}
	return items
}

// whyNotMeant says why a canonical target that nobody chose is a placeholder, or returns "".
// Controllers write such values into a status when they do not know the real address.
func whyNotMeant(target string) string {
	switch {
	case target == "0.0.0.0" || target == "::":
		return "it is the unspecified address"
	case target == "255.255.255.255":
		return "it is the broadcast address"
	case !strings.ContainsAny(target, ".:"):
		return "it is a name of one label"
	case strings.HasPrefix(target, "*."):
		return "it is a wildcard"
	}
	return ""
}

// withNAT64 adds the IPv4 address that each address in a NAT64 network stands for.
func (t *targetRules) withNAT64(items []Item) []Item {
	for _, item := range items {
		if item.Dropped == "" && inNets(item.Value, t.nat64) {
			bytes := netip.MustParseAddr(item.Value).As16()
			items = append(items, Item{Value: netip.AddrFrom4([4]byte(bytes[12:])).String(), Field: "--nat64-networks"})
		}
	}
	return items
}

func (t *targetRules) filter(items []Item) []Item {
	for i := range items {
		switch item := &items[i]; {
		case item.Dropped != "":
		case t.include != nil && !inNets(item.Value, t.include):
			item.Dropped = "it is outside --target-net-filter"
		case inNets(item.Value, t.exclude):
			item.Dropped = "it is inside --exclude-target-net"
		}
	}
	return items
}

// inNets reports whether target is an address in one of nets. A host name is in none.
func inNets(target string, nets []netip.Prefix) bool {
	if len(nets) == 0 {
		return false
	}
	addr, err := netip.ParseAddr(target)
	return err == nil && slices.ContainsFunc(nets, func(net netip.Prefix) bool { return net.Contains(addr) })
}
