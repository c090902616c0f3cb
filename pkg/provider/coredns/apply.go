package coredns

import (
	"context"
	"errors"
	"fmt"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// Apply reads the names, compares them with what the changes rely on, and writes in a transaction
// that fails if any of them has changed since. So a record need not remember its keys and revisions.
func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	var names []string
	var relied []endpoint.Key
	for _, change := range changes {
		if err := z.apexes.checkMailHosts(change); err != nil {
			return provider.Rejected(err)
		}
		for _, edit := range stored.Swaps(change) {
			names = append(names, edit.Key().Name)
			relied = append(relied, edit.Key())
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	read, err := z.snapshot(ctx, names)
	if err != nil {
		return err
	}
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
	t := &transaction{layout: z.layout, read: read, puts: map[string]service{}}
	results := map[*endpoint.Record]*endpoint.Record{}
	for _, change := range changes {
		for _, edit := range change.Edits {
			written, err := t.stage(edit)
			if err != nil {
				return provider.Rejected(fmt.Errorf("%s %s: %w", edit.Key().Name, edit.Key().Type, err))
			}
			if written != nil {
				results[edit.New] = written
			}
		}
	}
	if err := z.commitIfUnmoved(ctx, t.conditions(names, relied), t.ops()); err != nil {
		return err
	}
	for wanted, written := range results {
		*wanted = *written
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
// leaves a copy of the ownership record with every update, and there can be more than fit in one
// transaction. Deleting them changes no DNS answer, so it is safe to do beforehand.
func (z *zone) dropCopies(ctx context.Context, entries []entry) ([]entry, error) {
	var kept []entry
	copies := map[service][]entry{}
	for _, e := range entries {
		if _, seen := copies[e.service]; seen {
			copies[e.service] = append(copies[e.service], e)
		} else {
			copies[e.service] = nil
			kept = append(kept, e)
		}
	}
	for _, original := range kept {
		for chunk := range slices.Chunk(copies[original.service], maxOperations-1) {
			conditions := []clientv3.Cmp{unmoved(&original)}
			var ops []clientv3.Op
			for _, e := range chunk {
				conditions = append(conditions, unmoved(&e))
				ops = append(ops, clientv3.OpDelete(e.key))
			}
			if err := z.commitIfUnmoved(ctx, conditions, ops); err != nil {
				return nil, err
			}
		}
	}
	return kept, nil
}
