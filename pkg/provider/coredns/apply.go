package coredns

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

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
		if !edit.Ownership && endpoint.FamilyOf(edit.Key().Type) != endpoint.FamilyAddresses {
			n++ // for the name's own key
		}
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
		if err := z.apexes.checkMailHosts(change); err != nil {
			return provider.Rejected(err)
		}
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
	// absent are keys that must not exist.
	absent []string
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
	for _, key := range t.absent {
		all = append(all, clientv3.Compare(clientv3.CreateRevision(key), "=", 0))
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
