package reader

import (
	"context"
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Reading names one by one is preferred up to fewReads calls, or one for each page of a listing.
const (
	fewReads     = 8
	namesPerPage = 500
)

// Query is one call of [provider.NameReader.Read]. An empty Type stands for all types.
type Query struct {
	Name, Type string
	// ForAddresses narrows a query for all types to [typesForAddresses]. The zone must be one that [Reader.ReadsTypes].
	ForAddresses bool
}

// typesForAddresses returns the types that a change of addresses depends on: the family itself, an
// ownership record at the same name, and a delegation.
func typesForAddresses() []string {
	return []string{
		endpoint.RecordTypeA, endpoint.RecordTypeAAAA, endpoint.RecordTypeCNAME,
		endpoint.RecordTypeTXT, endpoint.RecordTypeNS, endpoint.RecordTypeDNAME,
	}
}

// covers reports whether the query reads a type.
func (q Query) covers(recordType string) bool {
	if q.ForAddresses {
		return slices.Contains(typesForAddresses(), recordType)
	}
	return q.Type == "" || q.Type == recordType
}

// QueriesFor returns the reads that show all that a change rests on.
func QueriesFor(change *endpoint.Change) []Query {
	queries := make([]Query, 1, 2)
	queries[0] = Query{Name: change.Name}
	add := func(name string) {
		query := Query{Name: name, Type: endpoint.RecordTypeTXT}
		if name != change.Name && !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	for _, edit := range change.Edits {
		add(edit.Key().Name)
	}
	for _, set := range change.Unchanged {
		add(set.Name)
	}
	return queries
}

// ReadsNames reports whether the zone can read single names.
func (r *Reader) ReadsNames() bool {
	_, reads := r.zone.(provider.NameReader)
	return reads
}

// ReadsTypes reports whether reading fewer types of a name costs the zone less.
func (r *Reader) ReadsTypes() bool {
	_, reads := r.zone.(provider.TypeReader)
	return reads
}

// Few reports whether the queries are a cheaper way to read than a listing.
func (r *Reader) Few(queries []Query) bool {
	return len(queries) == 0 || r.ReadsNames() && len(queries) <= max(fewReads, r.mirror.Len()/namesPerPage)
}

// Read brings single names up to date. There must be no queries unless the zone [Reader.ReadsNames].
func (r *Reader) Read(ctx context.Context, queries []Query) error {
	for _, query := range queries {
		var found []endpoint.Record
		err := r.calls.Do(ctx, call.Read, func(ctx context.Context) (err error) {
			if query.ForAddresses {
				found, err = r.zone.(provider.TypeReader).ReadTypes(ctx, query.Name, typesForAddresses())
			} else {
				found, err = r.zone.(provider.NameReader).Read(ctx, query.Name, query.Type)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", query.Name, err)
		}
		delete(r.doubted, query.Name)
		before := r.mirror.Records(query.Name)
		for _, set := range before {
			if !query.covers(set.Type) {
				found = append(found, set)
			}
		}
		if r.mirror.Put(query.Name, found) {
			r.drifted(Drift{Name: query.Name, Before: before})
		}
	}
	return nil
}
