package inmemory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

const (
	defaultTTL = 300
	// negativeTTL is short, since a name is often asked for just before its Ingress has an address.
	negativeTTL = 30
	// journalLength is how many changed names Since can tell before it asks for a listing.
	journalLength = 4096
)

type zone struct {
	apex string
	// servers are the name servers, of any zone, whose hosts lie in this one. No object may claim them,
	// because whoever sets their addresses can answer for a whole zone.
	servers []string
	synced  atomic.Bool

	mu sync.RWMutex
	// nodes has every name that exists, which includes one that only has names below it.
	nodes map[string]node
	// journal has the latest changed names, and written counts all that there ever were.
	journal []string
	written int
}

type node struct {
	// sets is never changed in place, so it can be read after the lock is released.
	sets     []recordSet
	children int
}

func newZone(apex string, servers []string) (*zone, error) {
	// There are no transfers, so the serial can stay the same on every replica.
	soa := fmt.Sprintf("%s. hostmaster.%s. 1 3600 600 604800 %d", servers[0], apex, negativeTTL)
	start, errSOA := compile(&endpoint.Record{Name: apex, Type: endpoint.RecordTypeSOA, TTL: negativeTTL, Values: []string{soa}})
	ns, errNS := compile(&endpoint.Record{Name: apex, Type: endpoint.RecordTypeNS, TTL: defaultTTL, Values: servers})
	return &zone{apex: apex, nodes: map[string]node{apex: {sets: []recordSet{start, ns}}}}, errors.Join(errSOA, errNS)
}

func (z *zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{
		ID: z.apex, Name: z.apex, Atomic: true, Conditional: true, DefaultTTL: defaultTTL, Local: true,
		RecordTypes: endpoint.RecordTypes(),
	}
}

// reserve stops objects from claiming the host of a name server. The name exists from then on, so that
// no wildcard answers for it.
func (z *zone) reserve(server string, addresses endpoint.Targets) error {
	if !endpoint.InDomain(server, z.apex) {
		return nil
	}
	var sets []recordSet
	for _, record := range addresses.Records(server) {
		record.TTL = defaultTTL
		set, err := compile(&record)
		if err != nil {
			return err
		}
		sets = append(sets, set)
	}
	z.servers = append(z.servers, server)
	z.update(server, func(n *node) {
		n.sets = append(n.sets, sets...)
		n.children++ // keeps the node, even without sets
	})
	return nil
}

// WhyDeclined implements [provider.Decliner].
func (z *zone) WhyDeclined(name string) string {
	if !slices.Contains(z.servers, name) {
		return ""
	}
	return "the name is that of the built-in name server, which no object may claim; use another name"
}

// Normalize implements [provider.Normalizer].
func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	for i := range wanted {
		wanted[i].Properties = nil
	}
	return slices.DeleteFunc(wanted, func(set endpoint.Record) bool { return z.WhyDeclined(set.Name) != "" }), nil
}

func (z *zone) Synced() { z.synced.Store(true) }

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	// The caller may be slow, and a waiting writer would hold up every query.
	z.mu.RLock()
	all := make([][]recordSet, 0, len(z.nodes))
	for _, n := range z.nodes {
		all = append(all, n.sets)
	}
	cursor := strconv.Itoa(z.written)
	z.mu.RUnlock()

	for _, sets := range all {
		for _, set := range sets {
			add(*set.Clone())
		}
	}
	return cursor, ctx.Err()
}

func (z *zone) Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error) {
	z.mu.RLock()
	defer z.mu.RUnlock()
	var found []endpoint.Record
	for _, set := range z.nodes[name].sets {
		if recordType == "" || set.Type == recordType {
			found = append(found, *set.Clone())
		}
	}
	return found, ctx.Err()
}

func (z *zone) Since(ctx context.Context, cursor string) (provider.Delta, error) {
	z.mu.RLock()
	defer z.mu.RUnlock()
	delta := provider.Delta{Cursor: strconv.Itoa(z.written)}
	seen, err := strconv.Atoi(cursor)
	missed := z.written - seen
	if err != nil || missed < 0 || missed > len(z.journal) {
		delta.Relist = true
	} else {
		delta.Reread = slices.Compact(slices.Sorted(slices.Values(z.journal[len(z.journal)-missed:])))
	}
	return delta, ctx.Err()
}

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	staged := map[string][]recordSet{}
	for _, change := range changes {
		if err := stored.Check(change, z.find, z.taken); err != nil {
			return err
		}
		for _, edit := range change.Edits {
			if err := z.stage(staged, edit); err != nil {
				return provider.Rejected(fmt.Errorf("%s %s: %w", edit.Key().Name, edit.Key().Type, err))
			}
		}
	}
	for name, sets := range staged {
		if len(sets) > 1 && find(sets, dns.TypeCNAME) != nil {
			return provider.Rejected(fmt.Errorf("%s: a CNAME cannot share its name with other records", name))
		}
	}
	z.commit(staged)
	for _, change := range changes {
		for _, edit := range change.Edits {
			if edit.New != nil {
				*edit.New = *z.find(edit.Key()).Clone()
			}
		}
	}
	return nil
}

func (z *zone) find(key endpoint.Key) *endpoint.Record {
	if set := find(z.nodes[key.Name].sets, dns.StringToType[key.Type]); set != nil {
		return &set.Record
	}
	return nil
}

func (z *zone) taken(name string) bool { return len(z.nodes[name].sets) > 0 }

func (z *zone) stage(staged map[string][]recordSet, edit endpoint.Edit) error {
	key := edit.Key()
	switch {
	case !endpoint.InDomain(key.Name, z.apex):
		return fmt.Errorf("it is outside the zone %s", z.apex)
	case key.Type == endpoint.RecordTypeSOA || key.Type == endpoint.RecordTypeNS && key.Name == z.apex:
		return errors.New("the zone's own SOA and NS records are fixed")
	case z.WhyDeclined(key.Name) != "":
		return errors.New(z.WhyDeclined(key.Name))
	}
	sets, touched := staged[key.Name]
	if !touched {
		sets = slices.Clone(z.nodes[key.Name].sets)
	}
	sets = slices.DeleteFunc(sets, func(set recordSet) bool { return set.Type == key.Type })
	if edit.New != nil {
		set, err := compile(edit.New)
		if err != nil {
			return err
		}
		sets = append(sets, set)
	}
	staged[key.Name] = sets
	return nil
}

func (z *zone) commit(staged map[string][]recordSet) {
	for name, sets := range staged {
		z.update(name, func(n *node) { n.sets = sets })
		z.journal = append(z.journal, name)
	}
	z.written += len(staged)
	if len(z.journal) > 2*journalLength {
		z.journal = slices.Clone(z.journal[len(z.journal)-journalLength:])
	}
}

// update changes a node, and tells its parent if it thereby comes to exist or ceases to. The apex
// always exists.
func (z *zone) update(name string, change func(*node)) {
	n, existed := z.nodes[name]
	change(&n)
	exists := len(n.sets) > 0 || n.children > 0
	_, parent, _ := strings.Cut(name, ".")
	switch {
	case exists:
		z.nodes[name] = n
		if !existed {
			z.update(parent, func(n *node) { n.children++ })
		}
	case existed:
		delete(z.nodes, name)
		z.update(parent, func(n *node) { n.children-- })
	}
}
