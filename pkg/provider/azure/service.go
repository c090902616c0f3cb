package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// pageSize is the largest $top that Azure takes.
const pageSize int32 = 1000

// service is Azure DNS or Azure Private DNS. Both use the types of the Azure DNS SDK here, since
// those have all the fields of the private ones.
type service interface {
	traits() traits
	zones(ctx context.Context, draws []pace.Draw, add func(id, name string)) error
	list(ctx context.Context, zone string, draws []pace.Draw, add func(*armdns.RecordSet)) error
	get(ctx context.Context, at address) (*armdns.RecordSet, error)
	put(ctx context.Context, at address, set *armdns.RecordSetProperties, ifMatch, ifNoneMatch *string) (*armdns.RecordSet, error)
	delete(ctx context.Context, at address, ifMatch *string) error
}

// address locates a record set. Its name is relative to the zone.
type address struct{ zone, name, recordType string }

// traits are what the two services differ in.
type traits struct {
	name string
	// recordTypes are those that a zone can hold, other than the SOA.
	recordTypes []string
	// tags is set if the azure-tags annotation becomes the metadata of a set.
	tags bool
	// The published quotas of one zone. Creations, updates and deletions each have their own.
	writesPerMinute, getsPerMinute, listingsPerMinute float64
}

// eachPage follows a listing to its end, within the quota.
func eachPage[T any](ctx context.Context, pager *runtime.Pager[T], draws []pace.Draw, use func(T)) error {
	for pager.More() {
		page, err := pace.Page(ctx, func() (T, error) {
			// A pager that has failed cannot be used again, so each attempt is made on a copy.
			attempt := *pager
			page, err := attempt.NextPage(ctx)
			if err == nil {
				*pager = attempt
			}
			return page, classify(err)
		}, draws...)
		if err != nil {
			return err
		}
		use(page)
	}
	return nil
}

// value reads one of the SDK's optional fields.
func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

func mapped[From, To any](items []From, convert func(From) To) (out []To) {
	for _, item := range items {
		out = append(out, convert(item))
	}
	return out
}
