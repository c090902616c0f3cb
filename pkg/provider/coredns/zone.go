package coredns

import (
	"context"
	"slices"
	"strconv"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// maxOperations is etcd's default bound on the conditions of a transaction, and on its writes.
	maxOperations = 128
	// maxBytes is well within etcd's default bound on a request, 1.5 MiB.
	maxBytes = 500_000
	pageSize = 2000
)

type zone struct {
	layout
	apexes  apexes
	etcd    *clientv3.Client
	timeout time.Duration
	journal journal
}

func (z *zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{
		ID: z.prefix, Atomic: true, Conditional: true, LooseCNAME: true,
		RecordTypes: []string{
			endpoint.RecordTypeA, endpoint.RecordTypeAAAA, endpoint.RecordTypeCNAME,
			endpoint.RecordTypeTXT, endpoint.RecordTypeMX, endpoint.RecordTypeSRV, endpoint.RecordTypePTR,
		},
		Limits: []provider.Limit{{Max: maxOperations, Cost: operations}, {Max: maxBytes, Cost: valueBytes}},
	}
}

// request runs one request to etcd.
func request[T any](ctx context.Context, z *zone, send func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, z.timeout)
	defer cancel()
	reply, err := send(ctx)
	if err != nil {
		err = classify(z.etcd.Endpoints(), err)
	}
	return reply, err
}

func (z *zone) get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	return request(ctx, z, func(ctx context.Context) (*clientv3.GetResponse, error) { return z.etcd.Get(ctx, key, options...) })
}

func (z *zone) commit(ctx context.Context, conditions []clientv3.Cmp, ops []clientv3.Op) (*clientv3.TxnResponse, error) {
	return request(ctx, z, func(ctx context.Context) (*clientv3.TxnResponse, error) {
		return z.etcd.Txn(ctx).If(conditions...).Then(ops...).Commit()
	})
}

// List reads every page at the revision of the first, which is the cursor.
func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	found := sets{}
	end := clientv3.GetPrefixRangeEnd(z.prefix)
	var revision int64
	for from, more := z.prefix, true; more; {
		page, err := z.get(ctx, from, clientv3.WithRange(end), clientv3.WithLimit(pageSize), clientv3.WithRev(revision))
		if err != nil {
			return "", err
		}
		more = page.More
		if revision == 0 {
			revision = page.Header.Revision
		}
		for _, kv := range page.Kvs {
			if e, ok := z.parse(kv); ok {
				found.add(&e)
			}
			from = string(kv.Key) + "\x00"
		}
	}
	for _, set := range found {
		add(*set)
	}
	z.journal.listed.Store(revision)
	return strconv.FormatInt(revision, 10), nil
}

func (z *zone) Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error) {
	s, err := z.snapshot(ctx, []string{name})
	var found []endpoint.Record
	for _, set := range gather(s.entries[name]) {
		if recordType == "" || set.Type == recordType {
			found = append(found, *set)
		}
	}
	return found, err
}

// Normalize keeps the group and no other property. A PTR set keeps its first value, since it has one key.
func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	for i := range wanted {
		set := &wanted[i]
		set.Properties = slices.DeleteFunc(slices.Clone(set.Properties), func(p endpoint.ProviderSpecificProperty) bool {
			return p.Name != groupProperty || p.Value == "" || set.Type == endpoint.RecordTypeTXT
		})
		if set.Type == endpoint.RecordTypePTR && len(set.Values) > 1 {
			set.Values = set.Values[:1]
		}
	}
	return wanted, nil
}
