package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	ownership, err := z.routeOwnership(ctx, changes)
	if err != nil {
		return err
	}
	batch, written, err := z.batch(changes, ownership)
	if err != nil {
		return provider.Rejected(err)
	}
	if len(batch) == 0 {
		return nil
	}
	if err := z.send(ctx, batch); err != nil {
		return z.classifyDenial(err, len(changes))
	}
	z.denials = 0
	for record, set := range written {
		*record = z.decode(set)
	}
	return nil
}

// batch returns the actions for changes, and the set that each edit's New becomes. Route 53 checks
// actions in order, so deletions come first, and aliases come after the sets that they may point at.
// A set that a change relies on is deleted and put back, which is the only way to make a write depend on it.
func (z *zone) batch(changes []endpoint.Change, ownership routings) ([]types.Change, map[*endpoint.Record]*types.ResourceRecordSet, error) {
	var deletes, creates, aliases []types.Change
	written := map[*endpoint.Record]*types.ResourceRecordSet{}
	seen := map[endpoint.Key]bool{}
	for _, change := range changes {
		for _, edit := range stored.Swaps(change) {
			key := edit.Key()
			if seen[key] && edit.Old == edit.New {
				continue // two names rely on one set
			}
			seen[key] = true

			var set *types.ResourceRecordSet
			var err error
			if edit.Old != nil {
				set, err = z.original(edit.Old)
				deletes = append(deletes, types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: set})
			}
			if err == nil && edit.New != nil && edit.New != edit.Old {
				set, err = z.encode(ownership.routed(edit.New))
				written[edit.New] = set
			}
			if err != nil {
				return nil, nil, fmt.Errorf("%s %s: %w", key.Name, key.Type, err)
			}
			if edit.New == nil {
				continue
			}
			create := types.Change{Action: types.ChangeActionCreate, ResourceRecordSet: set}
			if set.AliasTarget == nil {
				creates = append(creates, create)
			} else {
				aliases = append(aliases, create)
			}
		}
	}
	return slices.Concat(deletes, creates, aliases), written, nil
}

func (z *zone) send(ctx context.Context, batch []types.Change) error {
	a := z.account
	if err := pace.Wait(ctx, z.batches, a.changes.Times(len(batch)), a.requests); err != nil {
		return err
	}
	_, err := call(ctx, a, a.client.changeSets, &route53.ChangeResourceRecordSetsInput{
		HostedZoneId: &z.id, ChangeBatch: &types.ChangeBatch{Changes: batch},
	})
	return err
}

// maxDenials is more than the halvings that bring the largest batch down to one name.
const maxDenials = 12

// classifyDenial decides whether IAM denies the whole zone or only some names in it. The error is
// the same for both. So it counts as a rejection, which splits the batch, until so many batches in a
// row have been denied that splitting cannot help. Other errors are returned as they are.
func (z *zone) classifyDenial(err error, changes int) error {
	r, refused := errors.AsType[*refusal](err)
	if !refused || r.code != "AccessDenied" || !r.says("route53:ChangeResourceRecordSets") {
		return err
	}
	if changes > 1 {
		z.denials++
	}
	if z.denials < maxDenials {
		return provider.Rejected(r)
	}
	z.denials = 0
	return err
}
