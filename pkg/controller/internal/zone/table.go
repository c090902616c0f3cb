package zone

import (
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Table holds the zones in use. The zero value has none yet. It is safe for concurrent use.
type Table struct{ current atomic.Pointer[Layout] }

// Layout returns the zones as they are now. It is nil until the provider has listed them.
func (t *Table) Layout() *Layout { return t.current.Load() }

// Set replaces the zones.
func (t *Table) Set(zones []*Zone) {
	layout := &Layout{all: zones, byApex: map[string][]*Zone{}, below: map[*Zone][]*Zone{}}
	for _, z := range zones {
		layout.byApex[z.Info.Name] = append(layout.byApex[z.Info.Name], z)
	}
	for _, z := range zones {
		for domain := range domainsOf(z.Info.Name) {
			if domain == z.Info.Name {
				continue
			}
			for _, above := range layout.byApex[domain] {
				layout.below[above] = append(layout.below[above], z)
			}
		}
	}
	t.current.Store(layout)
}

// Layout says which zones serve a name. It never changes.
type Layout struct {
	all    []*Zone
	byApex map[string][]*Zone
	// below has, for each zone, the zones of any view whose apexes lie within it.
	below map[*Zone][]*Zone
}

// All returns the zones. A nil layout has none.
func (l *Layout) All() []*Zone {
	if l == nil {
		return nil
	}
	return l.all
}

// domainsOf yields name and each domain above it, down to the empty one.
func domainsOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(name) && name != "" {
			_, name, _ = strings.Cut(name, ".")
		}
	}
}

// Containing yields the zones that name lies in and that take it, the closest first.
func (l *Layout) Containing(name string) iter.Seq[*Zone] {
	return func(yield func(*Zone) bool) {
		for domain := range domainsOf(name) {
			for _, z := range l.byApex[domain] {
				if z.Takes(name) && !yield(z) {
					return
				}
			}
		}
	}
}

// Serving returns the zones that serve name: the closest of each view, or all that tie.
func (l *Layout) Serving(name string) []*Zone {
	var serving []*Zone
	for z := range l.Containing(name) {
		isCloser := func(other *Zone) bool { return other.Info.View == z.Info.View && other.Info.Name != z.Info.Name }
		if !slices.ContainsFunc(serving, isCloser) {
			serving = append(serving, z)
		}
	}
	return serving
}

// parentOf returns the zone that would serve a zone's apex if the zone did not, or nil.
func (l *Layout) parentOf(z *Zone) *Zone {
	for other := range l.Containing(z.Info.Name) {
		if other.Info.View == z.Info.View && other.Info.Name != z.Info.Name {
			return other
		}
	}
	return nil
}

// childrenOf returns the zones whose parent z is.
func (l *Layout) childrenOf(z *Zone) []*Zone {
	return slices.DeleteFunc(slices.Clone(l.below[z]), func(other *Zone) bool { return l.parentOf(other) != z })
}

// servesAlone reports, without a search, that no closer zone than z can serve name.
func (l *Layout) servesAlone(z *Zone, name string) bool {
	return len(l.below[z]) == 0 && endpoint.InDomain(name, z.Info.Name) && z.Takes(name)
}
