package coredns

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// maxJournal is about where reading the names one by one costs more than a listing.
	maxJournal = 1000
	watchPause = time.Second
)

// journal is what the watch has seen and Since has not yet passed on.
type journal struct {
	// listed is the revision of the latest listing, from which a new watch starts.
	listed atomic.Int64

	mu sync.Mutex
	// restart ends the running watch. It is nil if there is none.
	restart context.CancelFunc
	// The journal has every change after from, up to last.
	from, last int64
	changes    []journalEntry
}

type journalEntry struct {
	revision int64
	name     string
}

// Since returns the names that the watch saw change. Without a watch it can only compare revisions.
func (z *zone) Since(ctx context.Context, cursor string) (provider.Delta, error) {
	// A watch would be silent about a cluster that is down, or was restored from a backup.
	now, err := z.get(ctx, z.prefix, clientv3.WithCountOnly())
	if err != nil {
		return provider.Delta{}, err
	}
	seen, _ := strconv.ParseInt(cursor, 10, 64) // a bad cursor is older than any

	j := &z.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case now.Header.Revision == seen:
		return provider.Delta{Cursor: cursor}, nil
	case now.Header.Revision < seen && j.restart != nil:
		// etcd was restored from a backup, so the watch waits for a revision that may never come.
		j.listed.Store(0)
		j.restart()
		return provider.Delta{Cursor: cursor, Relist: true}, nil
	case j.restart == nil || seen < j.from:
		return provider.Delta{Cursor: cursor, Relist: true}, nil
	}
	j.from = seen
	j.changes = slices.DeleteFunc(j.changes, func(e journalEntry) bool { return e.revision <= seen })
	delta := provider.Delta{Cursor: strconv.FormatInt(max(seen, j.last), 10)}
	for _, e := range j.changes {
		delta.Reread = append(delta.Reread, e.name)
	}
	slices.Sort(delta.Reread)
	delta.Reread = slices.Compact(delta.Reread)
	return delta, nil
}

func (z *zone) Watch(ctx context.Context, changed func()) {
	for from := z.journal.listed.Load(); ; from = 0 {
		z.watch(ctx, from, changed)
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchPause):
		}
	}
}

// watch follows the prefix from a revision, or from now if that is zero. The client restores broken
// connections itself, so this ends only for a cause such as a compaction.
func (z *zone) watch(ctx context.Context, from int64, changed func()) {
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	if from == 0 {
		now, err := z.get(ctx, z.prefix, clientv3.WithCountOnly())
		if err != nil {
			return // Since meets the same error, and reports it.
		}
		from = now.Header.Revision
	}
	z.journal.begin(cancel, from)
	defer z.journal.begin(nil, 0)
	if listed := z.journal.listed.Load(); listed != 0 && listed != from {
		changed() // No watch covered the time since the listing.
	}
	for reply := range z.etcd.Watch(ctx, z.prefix, clientv3.WithPrefix(), clientv3.WithRev(from+1), clientv3.WithPrevKV()) {
		if reply.Err() != nil {
			return
		}
		if len(reply.Events) > 0 {
			z.record(reply.Events)
			changed()
		}
	}
}

func (j *journal) begin(restart context.CancelFunc, from int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.restart = restart
	j.from = from
	j.last = from
	j.changes = nil
}

func (z *zone) record(events []*clientv3.Event) {
	j := &z.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, event := range events {
		j.last = event.Kv.ModRevision
		// A key's name depends on its value, and a deleted value may have been compacted away.
		if len(j.changes) >= maxJournal || event.PrevKv == nil && !event.IsCreate() {
			j.from = j.last
			j.changes = nil
			continue
		}
		for _, kv := range []*mvccpb.KeyValue{event.PrevKv, event.Kv} {
			if kv == nil {
				continue
			}
			if e, ok := z.parse(kv); ok {
				j.changes = append(j.changes, journalEntry{j.last, e.name})
			}
		}
	}
}
