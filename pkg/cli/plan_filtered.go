package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// filteredName is a name that the manifests of --with add, and that is outside the domain filter.
type filteredName struct {
	Name     string `json:"name"`
	Resource string `json:"resource"`
}

func (n filteredName) title() string { return "ignore " + subject(n.Name, n.Resource) }

// filterWatcher passes an overlay on to the controller, and notes the names that the overlay adds
// outside the domain filter. The controller says nothing of such names, since they may be another
// controller's, but in a pull request they may just as well be typos.
type filterWatcher struct {
	source.KindWatcher
	filter       endpoint.DomainFilter
	managedTypes []string
	// added may be read once the watch has ended.
	added []filteredName
}

func (w *filterWatcher) WatchKinds(ctx context.Context, update func(source.Update), synced func(), status func(source.KindStatus)) error {
	seen := map[filteredName]bool{}
	noteAndUpdate := func(u source.Update) {
		for _, name := range claimedNames(u.Claim, w.managedTypes) {
			filtered := filteredName{Name: name, Resource: u.Resource}
			if w.filter.Match(name) || seen[filtered] {
				continue
			}
			seen[filtered] = true
			// An overlay lists the cluster first, and then tells of the manifests as witnessed changes.
			if u.Witnessed {
				w.added = append(w.added, filtered)
			}
		}
		update(u)
	}
	return w.KindWatcher.WatchKinds(ctx, noteAndUpdate, synced, status)
}

func (w *filterWatcher) addedNames() []filteredName {
	return slices.SortedFunc(slices.Values(w.added), func(a, b filteredName) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Resource, b.Resource))
	})
}
