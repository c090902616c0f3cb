package source

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// This file serves the kinds whose objects spell out record sets, each with settings of its own.

// DefaultTargets returns those of --default-targets, for a set that names none.
func (r *Reading) DefaultTargets() []Item {
	return listItems(strings.Join(r.kind.opts.DefaultTargets, ","), "--default-targets")
}

// UsableTargets applies the options that replace, add or drop targets, and returns what is left,
// in canonical form. Someone chose these targets, so none is taken for a placeholder.
func (r *Reading) UsableTargets(host string, chosen []Item) endpoint.Targets {
	rules := &r.kind.targets
	items := r.parseTargets(chosen, reasonIf(rules.forced != nil, "--force-default-targets replaces it"))
	for _, target := range rules.forced {
		items = append(items, Item{Value: target, Field: "--default-targets"})
	}
	items = rules.filter(rules.withNAT64(items))
	r.NoteTargets(host, items)
	return used(items)
}

// NoteTargets puts the values of one host into the trace, and nowhere else.
func (r *Reading) NoteTargets(host string, items []Item) {
	for _, item := range items {
		item.Host = host
		r.trace.Targets = append(r.trace.Targets, item)
	}
}

// ForcesTargets reports whether the options replace the targets of every name.
func (r *Reading) ForcesTargets() bool { return r.kind.targets.forced != nil }

// PrefersAlias reports whether a CNAME that does not say otherwise is to be an alias.
func (r *Reading) PrefersAlias() bool { return r.kind.opts.PreferAlias }

// Properties returns a sorted copy of properties that a user wrote out, in which a later one has
// replaced an earlier one of its name. Some have the name of an annotation, under any of our prefixes.
func (r *Reading) Properties(written endpoint.ProviderSpecific) endpoint.ProviderSpecific {
	var properties endpoint.ProviderSpecific
	for _, property := range slices.Backward(written) {
		name := strings.TrimSpace(property.Name)
		for _, prefix := range append([]string{alphaPrefix}, r.kind.prefixes...) {
			if rest, found := strings.CutPrefix(name, prefix); found && propertyName(rest) == currentPrefix+rest {
				name = propertyName(rest)
			}
		}
		if name != "" {
			properties = append(properties, endpoint.ProviderSpecificProperty{Name: name, Value: strings.TrimSpace(property.Value)})
		}
	}
	slices.SortStableFunc(properties, func(a, b endpoint.ProviderSpecificProperty) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(properties, func(a, b endpoint.ProviderSpecificProperty) bool { return a.Name == b.Name })
}

// HasStatus says that the object is to be told which of its generations is in DNS. It then has a
// claim even if it asks for nothing. Shown is what its status says already.
func (r *Reading) HasStatus(shown endpoint.Acknowledgement) {
	r.claim.Generation = uint32(r.object.GetGeneration())
	r.claim.Acknowledged = shown
}

// Unclear says that a part of the object is too wrong to tell which record set it means, so that
// the object keeps what it has at name. The name is canonical, or [endpoint.AnyName].
func (r *Reading) Unclear(name string) {
	if i, found := slices.BinarySearch(r.extras.Unclear, name); !found {
		r.extras.Unclear = slices.Insert(r.extras.Unclear, i, name)
	}
}
