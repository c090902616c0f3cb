package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// maxReads is how many names are read one by one, where a zone can do that, before it is listed instead.
// A zone in this process has no such limit, since a read costs it no request.
const maxReads = 16

// order is one entry of a request: a creation, an update or a deletion.
type order struct {
	key      endpoint.Key
	old, new *endpoint.Record
	labels   endpoint.Labels
}

// host returns the name in whose change the order belongs.
func (o order) host() string {
	return cmp.Or(endpoint.FoldName(o.labels[ownedRecordLabel]), o.key.Name)
}

// apply writes what it can, in every zone, and returns what failed.
func (h *handler) apply(ctx context.Context, body changeSet) error {
	orders := map[*servedZone][]order{}
	add := func(old, fresh *endpoint.Endpoint) {
		e := cmp.Or(fresh, old)
		if e == nil {
			return
		}
		zones := h.route(endpoint.FoldName(e.DNSName))
		if len(zones) == 0 {
			// An error would come back on every pass, and ExternalDNS expects none.
			h.Log.WithFields(logrus.Fields{"name": e.DNSName, "type": e.RecordType}).Warn("Skipped a record that no zone holds")
		}
		for _, z := range zones {
			o := order{old: z.record(old), new: z.record(fresh), labels: e.Labels}
			o.key = cmp.Or(o.new, o.old).Key()
			orders[z] = append(orders[z], o)
		}
	}
	for _, e := range body.Delete {
		add(e, nil)
	}
	for i, e := range body.UpdateNew {
		add(body.UpdateOld[i], e)
	}
	for _, e := range body.Create {
		add(nil, e)
	}

	var failures []error
	for _, z := range h.zones {
		if err := h.applyIn(ctx, z, orders[z]); err != nil {
			failures = append(failures, fmt.Errorf("zone %s: %w", z.info.ID, err))
		}
		// The client sends all that it wants at once, so its first write is the first sync.
		if listener, ok := z.Zone.(provider.SyncListener); ok && !z.synced {
			z.synced = true
			listener.Synced()
		}
	}
	return errors.Join(failures...)
}

func (z *servedZone) record(e *endpoint.Endpoint) *endpoint.Record {
	if e == nil {
		return nil
	}
	set := toRecord(e)
	if !z.info.SetIdentifiers {
		set.SetIdentifier = ""
	}
	return &set
}

func (h *handler) applyIn(ctx context.Context, z *servedZone, orders []order) error {
	if len(orders) == 0 {
		return nil
	}
	current, err := z.read(ctx, orders)
	if err != nil {
		return err
	}
	changes, clashes := z.plan(orders, current)
	if h.DryRun {
		h.tell(z, changes, "Would write")
		return clashes
	}
	return errors.Join(clashes, h.write(ctx, z, changes))
}

// read returns the present sets at the names of orders. The old records in the request will not do,
// since ExternalDNS rebuilds its ownership records instead of sending what it read.
func (z *servedZone) read(ctx context.Context, orders []order) (map[endpoint.Key]*endpoint.Record, error) {
	names, current := map[string]bool{}, map[endpoint.Key]*endpoint.Record{}
	for _, o := range orders {
		names[o.key.Name] = true
	}
	keep := func(set endpoint.Record) {
		if names[set.Name] {
			current[set.Key()] = &set
		}
	}
	reader, ok := z.Zone.(provider.NameReader)
	if !ok || len(names) > maxReads && !z.info.Local {
		_, err := z.List(ctx, keep)
		return current, err
	}
	for name := range names {
		sets, err := reader.Read(ctx, name, "")
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			keep(set)
		}
	}
	return current, nil
}

// plan turns orders into one change for each host. A host whose orders do not fit what is there is
// left out, and named in the error.
func (z *servedZone) plan(orders []order, current map[endpoint.Key]*endpoint.Record) ([]endpoint.Change, error) {
	hosts := make([]string, 0, len(orders))
	byHost := make(map[string][]order, len(orders))
	// Two orders for one set belong in one change, whatever their labels say.
	hostOf := make(map[endpoint.Key]string, len(orders))
	for _, o := range orders {
		host := cmp.Or(hostOf[o.key], o.host())
		hostOf[o.key] = host
		if byHost[host] == nil {
			hosts = append(hosts, host)
		}
		byHost[host] = append(byHost[host], o)
	}
	changes := make([]endpoint.Change, 0, len(hosts))
	var clashes []error
	for _, host := range hosts {
		change, err := z.planHost(host, byHost[host], current)
		if err != nil {
			clashes = append(clashes, err)
		} else if len(change.Edits) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, errors.Join(clashes...)
}

func (z *servedZone) planHost(host string, orders []order, current map[endpoint.Key]*endpoint.Record) (endpoint.Change, error) {
	change := endpoint.Change{Name: host}
	var keys []endpoint.Key
	for _, o := range orders {
		i := slices.Index(keys, o.key)
		if i < 0 {
			i = len(keys)
			keys = append(keys, o.key)
			change.Edits = append(change.Edits, endpoint.Edit{Old: current[o.key], New: current[o.key], Ownership: o.labels[ownedRecordLabel] != ""})
		}
		var err error
		if change.Edits[i].New, err = z.carryOut(o, change.Edits[i].New); err != nil {
			return change, err
		}
		change.Owner = cmp.Or(change.Owner, o.labels[endpoint.OwnerLabelKey])
		change.Resource = cmp.Or(change.Resource, o.labels[endpoint.ResourceLabelKey])
	}
	change.Edits = slices.DeleteFunc(change.Edits, func(e endpoint.Edit) bool {
		return e.Old == e.New || e.Old != nil && e.New != nil && e.Old.Equal(e.New)
	})
	slices.SortStableFunc(change.Edits, func(a, b endpoint.Edit) int { return rank(a) - rank(b) })
	return change, nil
}

// rank orders edits safely: ownership records first in and last out, and deletions before the rest.
func rank(edit endpoint.Edit) int {
	switch {
	case edit.Ownership && edit.New != nil:
		return 0
	case edit.Ownership:
		return 3
	case edit.New == nil:
		return 1
	}
	return 2
}

// carryOut returns what becomes of a set, which may be nil, under one order. Values that the order
// does not name are kept if the set is a TXT set, or the order is a deletion.
func (z *servedZone) carryOut(o order, set *endpoint.Record) (*endpoint.Record, error) {
	var others []string
	if set != nil {
		others = slices.DeleteFunc(slices.Clone(set.Values), func(value string) bool { return holds(o.old, value) || holds(o.new, value) })
	}
	switch {
	case o.new == nil && len(others) == 0:
		return nil, nil
	case o.new == nil:
		rest := set.Clone()
		rest.Values = others
		return rest, nil
	case z.lacks(o.key.Type):
		return nil, fmt.Errorf("%s %s cannot be written, as the provider has no records of that type", o.key.Name, o.key.Type)
	case o.old == nil && len(others) > 0 && o.key.Type != endpoint.RecordTypeTXT:
		return nil, fmt.Errorf("%s %s cannot be created, as it exists with other values", o.key.Name, o.key.Type)
	}
	next := o.new.Clone()
	if set != nil {
		next.TTL = cmp.Or(next.TTL, set.TTL)
	}
	next.TTL = cmp.Or(next.TTL, z.info.DefaultTTL)
	if next.Type != endpoint.RecordTypeTXT {
		return next, nil
	}
	if o.old != nil && set != nil && len(set.Values) == 1 {
		// While ExternalDNS migrates an owner ID, the old value in its update is not the stored one.
		others = nil
	}
	for i, value := range next.Values {
		next.Values[i] = spelling(set, value)
	}
	next.Values = stored.Values(next.Type, append(next.Values, others...))
	return next, nil
}

func holds(set *endpoint.Record, value string) bool {
	return set != nil && slices.ContainsFunc(set.Values, func(other string) bool {
		return endpoint.UnquoteTXT(other) == endpoint.UnquoteTXT(value)
	})
}

// spelling returns a TXT value as set stores it or, if it does not, as a provider expects it.
func spelling(set *endpoint.Record, value string) string {
	text := endpoint.UnquoteTXT(value)
	if set != nil {
		if i := slices.IndexFunc(set.Values, func(other string) bool { return endpoint.UnquoteTXT(other) == text }); i >= 0 {
			return set.Values[i]
		}
	}
	return endpoint.QuoteTXT(text)
}

// write sends changes within the zone's limits. One that is refused holds up no other.
func (h *handler) write(ctx context.Context, z *servedZone, changes []endpoint.Change) error {
	var refusals error
	for len(changes) > 0 {
		size := 1
		if z.info.Atomic {
			size = z.info.Fit(changes)
		}
		batch := changes[:size]
		changes = changes[size:]
		err := z.send(ctx, batch)
		switch kind, _ := provider.Classify(err); {
		case err == nil:
			h.tell(z, batch, "Wrote")
		case kind != provider.FailureRejected && kind != provider.FailureConflict:
			return errors.Join(err, refusals)
		case size == 1:
			refusals = errors.Join(refusals, fmt.Errorf("%s: %w", batch[0].Name, err))
		default:
			refusals = errors.Join(refusals, h.write(ctx, z, batch[:size/2]), h.write(ctx, z, batch[size/2:]))
		}
	}
	return refusals
}

// send applies a batch to an atomic zone, or one change edit by edit to any other.
func (z *servedZone) send(ctx context.Context, batch []endpoint.Change) error {
	if z.info.Atomic {
		return z.Apply(ctx, batch)
	}
	step := batch[0]
	for _, edit := range batch[0].Edits {
		step.Edits = []endpoint.Edit{edit}
		if err := z.Apply(ctx, []endpoint.Change{step}); err != nil {
			return err
		}
	}
	return nil
}

func (h *handler) tell(z *servedZone, changes []endpoint.Change, message string) {
	if !h.Log.WithFields(nil).Logger.IsLevelEnabled(logrus.InfoLevel) {
		return
	}
	for _, change := range changes {
		for _, edit := range change.Edits {
			fields := logrus.Fields{"zone": z.info.ID}
			if edit.Old != nil {
				fields["old"] = edit.Old.String()
			}
			if edit.New != nil {
				fields["new"] = edit.New.String()
			}
			h.Log.WithFields(fields).Info(message)
		}
	}
}
