package coredns

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// snapshot is the entries of some names at one revision.
type snapshot struct {
	entries  map[string][]entry
	revision int64
}

func (s snapshot) find(key endpoint.Key) *endpoint.Record { return gather(s.entries[key.Name])[key] }

func (s snapshot) taken(name string) bool { return len(gather(s.entries[name])) > 0 }

func (z *zone) snapshot(ctx context.Context, names []string) (snapshot, error) {
	var ops []clientv3.Op
	for _, name := range names {
		ops = append(ops, clientv3.OpGet(z.key(name)), clientv3.OpGet(z.key(name)+"/", clientv3.WithPrefix()))
	}
	reply, err := z.commit(ctx, nil, ops)
	if err != nil {
		return snapshot{}, err
	}
	s := snapshot{entries: map[string][]entry{}, revision: reply.Header.Revision}
	for i, response := range reply.Responses {
		name := names[i/2]
		for _, kv := range response.GetResponseRange().GetKvs() {
			if e, ok := z.parse(kv); ok && e.name == name {
				s.entries[name] = append(s.entries[name], e)
			}
		}
	}
	return s, nil
}
