package azure

import (
	"context"
	"fmt"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	for _, change := range changes {
		for _, edit := range change.Edits {
			if err := z.write(ctx, edit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (z *zone) write(ctx context.Context, edit endpoint.Edit) error {
	key := edit.Key()
	if !endpoint.InDomain(key.Name, z.apex) {
		// Azure would take it for a relative name, and append the name of the zone.
		return provider.Rejected(fmt.Errorf("%s is not in zone %s", key.Name, z.apex))
	}
	at := z.address(key.Name, key.Type)
	if edit.Old == nil {
		return z.put(ctx, at, edit, kept{}, nil, new("*"), z.creations)
	}
	etag, extra := parseToken(edit.Old.Token)
	if etag == "" {
		// An empty If-Match would make the write unconditional.
		return provider.Conflict(fmt.Errorf("%s was not read from this zone", edit.Old))
	}
	if edit.New != nil {
		return z.put(ctx, at, edit, extra, &etag, nil, z.updates)
	}
	return z.delete(ctx, at, etag)
}

func (z *zone) put(ctx context.Context, at address, edit endpoint.Edit, extra kept, ifMatch, ifNoneMatch *string, draws []pace.Draw) error {
	set, err := z.encode(edit, extra)
	if err != nil {
		return provider.Rejected(fmt.Errorf("%s %s: %w", edit.New.Name, edit.New.Type, err))
	}
	if err := pace.Wait(ctx, draws...); err != nil {
		return err
	}
	stored, err := z.service.put(ctx, at, set, ifMatch, ifNoneMatch)
	if err != nil {
		return classify(err)
	}
	*edit.New = z.decode(stored)
	return nil
}

func (z *zone) delete(ctx context.Context, at address, etag string) error {
	if err := pace.Wait(ctx, z.deletions...); err != nil {
		return err
	}
	var reply *http.Response
	if err := z.service.delete(policy.WithCaptureResponse(ctx, &reply), at, &etag); err != nil {
		return classify(err)
	}
	if reply.StatusCode == http.StatusNoContent {
		return provider.Conflict(fmt.Errorf("the %s record set %s was deleted by someone else", at.recordType, at.name))
	}
	return nil
}
