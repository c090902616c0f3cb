package coredns

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// operations is about the most conditions or writes that a change needs: two conditions for each
// name, one for each key that was read, and a write for each value.
func operations(change endpoint.Change) (n int) {
	for _, edit := range change.Edits {
		n += 2
		for _, set := range []*endpoint.Record{edit.Old, edit.New} {
			if set != nil {
				n += len(set.Values)
			}
		}
	}
	for _, set := range change.Unchanged {
		n += 2 + len(set.Values)
	}
	return n
}

func valueBytes(change endpoint.Change) (n int) {
	for _, edit := range change.Edits {
		if edit.New != nil {
			for _, value := range edit.New.Values {
				n += len(value)
			}
		}
	}
	return n
}

// Apply reads the names, compares them with what the changes rely on, and writes in a transaction
// that fails if any of them has moved since. So no record has to remember its keys and revisions.
func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	var names []string
	var relied []endpoint.Key
	for _, change := range changes {
		for _, edit := range stored.Swaps(change) {
			names, relied = append(names, edit.Key().Name), append(relied, edit.Key())
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	read, err := z.snapshot(ctx, names)
	if err != nil {
		return err
	}
	t := &transaction{layout: z.layout, read: read, puts: map[string]service{}}
	for _, change := range changes {
		if err := stored.Check(change, read.find, read.taken); err != nil {
			return err
		}
	}
	for _, name := range names {
		if read.entries[name], err = z.dropCopies(ctx, read.entries[name]); err != nil {
			return err
		}
	}
	var amend []func()
	for _, change := range changes {
		for _, edit := range change.Edits {
			written, err := t.stage(edit)
			if err != nil {
				return provider.Rejected(fmt.Errorf("%s %s: %w", edit.Key().Name, edit.Key().Type, err))
			}
			if written != nil {
				amend = append(amend, func() { *edit.New = *written })
			}
		}
	}
	if err := z.commitIfUnmoved(ctx, t.conditions(names, relied), t.ops()); err != nil {
		return err
	}
	for _, do := range amend {
		do()
	}
	return nil
}

func (z *zone) commitIfUnmoved(ctx context.Context, conditions []clientv3.Cmp, ops []clientv3.Op) error {
	reply, err := z.commit(ctx, conditions, ops)
	if err == nil && !reply.Succeeded {
		return provider.Conflict(errors.New("a key changed in etcd while it was being written"))
	}
	return err
}

func unmoved(e *entry) clientv3.Cmp {
	return clientv3.Compare(clientv3.ModRevision(e.key), "=", e.revision)
}

// dropCopies deletes the entries of one name that repeat another, and returns the rest. ExternalDNS
// leaves a copy of the ownership record with every update, and they can outnumber what fits a
// transaction. No answer changes, so this need not be part of it.
func (z *zone) dropCopies(ctx context.Context, entries []entry) ([]entry, error) {
	var kept []entry
	copies := map[service][]entry{}
	for _, e := range entries {
		if _, seen := copies[e.service]; seen {
			copies[e.service] = append(copies[e.service], e)
		} else {
			copies[e.service], kept = nil, append(kept, e)
		}
	}
	for _, original := range kept {
		for chunk := range slices.Chunk(copies[original.service], maxOperations-1) {
			conditions, ops := []clientv3.Cmp{unmoved(&original)}, []clientv3.Op(nil)
			for _, e := range chunk {
				conditions, ops = append(conditions, unmoved(&e)), append(ops, clientv3.OpDelete(e.key))
			}
			if err := z.commitIfUnmoved(ctx, conditions, ops); err != nil {
				return nil, err
			}
		}
	}
	return kept, nil
}

// transaction collects the writes of one Apply.
type transaction struct {
	layout
	read snapshot
	// puts are the new values of keys. One with neither host nor text is a deletion.
	puts map[string]service
}

// stage adds the writes of one edit, and returns the set that it leaves.
func (t *transaction) stage(edit endpoint.Edit) (*endpoint.Record, error) {
	key := edit.Key()
	wanted, err := t.entriesOf(edit)
	if err != nil {
		return nil, err
	}
	written := gather(wanted)[key]

	var spare []entry
	for _, e := range t.read.entries[key.Name] {
		if staged, ok := t.puts[e.key]; ok {
			e.service = staged // the other half of an entry with both a host and a text
		}
		value := e.value(key.Type)
		if value == "" {
			continue
		}
		if i := slices.IndexFunc(wanted, func(w entry) bool {
			return w.value(key.Type) == value && w.TTL == e.TTL && (w.Group == e.Group || key.Type == endpoint.RecordTypeTXT)
		}); i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
			continue
		}
		if e.Host == "" || e.Text == "" {
			spare = append(spare, e)
		}
		if key.Type == endpoint.RecordTypeTXT {
			e.Text = ""
		} else {
			e.Host = ""
		}
		t.puts[e.key] = e.service
	}
	// Writing over a key that is done with halves the operations, and keeps its port and priority.
	for i, w := range wanted {
		if i < len(spare) {
			old := spare[i]
			w.key, w.TargetStrip, w.Port, w.Priority, w.Weight = old.key, old.TargetStrip, old.Port, old.Priority, old.Weight
		}
		t.puts[w.key] = w.service
	}
	return written, nil
}

// entriesOf returns a new entry for each value of edit.New.
func (t *transaction) entriesOf(edit endpoint.Edit) ([]entry, error) {
	set := edit.New
	switch {
	case set == nil:
		return nil, nil
	case set.TTL < 0 || set.TTL > math.MaxInt32:
		return nil, errors.New("the TTL is out of range")
	case set.Name == "" || strings.Contains(set.Name, "/") || slices.Contains(strings.Split(set.Name, "."), ""):
		return nil, errors.New("the name makes no key")
	case len(set.Values) == 0:
		return nil, errors.New("it has no value")
	}
	var entries []entry
	for _, value := range stored.NewValues(edit) {
		e := entry{name: set.Name, key: t.newKey(set.Name), service: service{TTL: uint32(set.TTL), TargetStrip: 1, Owner: t.owner}}
		var err error
		if set.Type == endpoint.RecordTypeTXT {
			e.Text = value
		} else {
			e.Host, err = endpoint.ParseTarget(value)
			e.Group, _ = set.Properties.Get(groupProperty)
		}
		if set.Type == "PTR" {
			e.key, e.TargetStrip = t.key(set.Name), 0 // CoreDNS looks nowhere else for it
		}
		// The type is not stored, so a value of another type would make another record.
		if err != nil || e.value(set.Type) == "" {
			return nil, fmt.Errorf("%q cannot be stored as a value of that type", value)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// conditions hold if no key of the names was written since they were read, and none of the relied sets was deleted.
func (t *transaction) conditions(names []string, relied []endpoint.Key) []clientv3.Cmp {
	var all []clientv3.Cmp
	for _, name := range names {
		notLater := func(key string) clientv3.Cmp {
			return clientv3.Compare(clientv3.ModRevision(key), "<", t.read.revision+1)
		}
		all = append(all, notLater(t.key(name)), notLater(t.key(name)+"/").WithPrefix())
	}
	for _, key := range relied {
		for _, e := range t.read.entries[key.Name] {
			if e.value(key.Type) != "" {
				all = append(all, unmoved(&e))
			}
		}
	}
	return all
}

func (t *transaction) ops() []clientv3.Op {
	var ops []clientv3.Op
	for key, value := range t.puts {
		if value.Host == "" && value.Text == "" {
			ops = append(ops, clientv3.OpDelete(key))
			continue
		}
		text, _ := json.Marshal(value) // strings and numbers cannot fail
		ops = append(ops, clientv3.OpPut(key, string(text)))
	}
	return ops
}
