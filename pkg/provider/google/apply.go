package google

import (
	"context"
	"fmt"

	dns "google.golang.org/api/dns/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	if err := pace.Wait(ctx, z.interval, z.writes); err != nil {
		return err
	}
	done, err := z.api.Changes.Create(z.cfg.Project, z.name, request(changes...)).Context(ctx).Do()
	if err != nil {
		return classify(err, provider.Conflict)
	}
	added := make(map[endpoint.Key]endpoint.Record, len(done.Additions))
	for _, set := range done.Additions {
		record := decode(set)
		added[record.Key()] = record
	}
	for _, change := range changes {
		for _, edit := range change.Edits {
			if edit.New == nil {
				continue
			}
			record, ok := added[edit.Key()]
			if !ok {
				return fmt.Errorf("the reply of Cloud DNS leaves out %s", edit.New)
			}
			*edit.New = record
		}
	}
	return nil
}

// request joins changes into one. The service checks only what is deleted or added, so a set that
// a change relies on is deleted and added again as it is.
func request(changes ...endpoint.Change) *dns.Change {
	out := &dns.Change{}
	checked := map[endpoint.Key]bool{}
	for _, change := range changes {
		for _, edit := range change.Edits {
			checked[edit.Key()] = true
			if edit.Old != nil {
				out.Deletions = append(out.Deletions, asRead(edit.Old))
			}
			if edit.New != nil {
				out.Additions = append(out.Additions, encode(edit.New))
			}
		}
	}
	for _, change := range changes {
		for _, record := range change.Unchanged {
			if !checked[record.Key()] {
				checked[record.Key()] = true
				set := asRead(&record)
				out.Deletions = append(out.Deletions, set)
				out.Additions = append(out.Additions, set)
			}
		}
	}
	return out
}
