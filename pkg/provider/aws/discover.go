package aws

import (
	"context"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
)

// maxTagged is the most zones whose tags one request may ask for.
const maxTagged = 10

// hostedZone is an entry of the list of zones.
type hostedZone struct {
	id, apex string
	kind     ZoneType
	// sets is the number of record sets, or zero if the latest list did not give it.
	sets int
}

func (z hostedZone) isLarge() bool { return z.sets > smallZone }

// refresh brings a.zones up to date. If that fails, they stay as they are but lose their counts.
func (a *account) refresh(ctx context.Context) error {
	cached := !a.listed.IsZero() && time.Since(a.listed) < a.config.ZonesCache
	// Asking for the count of a large zone costs less than listing the zone, so the cache does not cover it.
	if cached && !a.hasLargeZone {
		return nil
	}
	all, err := a.listZones(ctx)
	if err != nil || cached {
		a.takeCounts(all)
		return err
	}
	zones, parent := a.config.filter(all)
	zones, err = a.tagged(ctx, zones)
	if err != nil {
		a.takeCounts(all)
		return err
	}
	a.zones = zones
	a.hasLargeZone = slices.ContainsFunc(zones, hostedZone.isLarge)
	a.parent = parent
	a.listed = time.Now()
	return nil
}

func (a *account) listZones(ctx context.Context) ([]hostedZone, error) {
	var zones []hostedZone
	in := &route53.ListHostedZonesInput{}
	for {
		page, err := fetch(ctx, a, a.client.listZones, in)
		if err != nil {
			return nil, err
		}
		for _, hosted := range page.HostedZones {
			z := hostedZone{
				id: bareID(sdk.ToString(hosted.Id)), apex: decodeName(hosted.Name), kind: Public,
				sets: int(sdk.ToInt64(hosted.ResourceRecordSetCount)),
			}
			if hosted.Config != nil && hosted.Config.PrivateZone {
				z.kind = Private
			}
			zones = append(zones, z)
		}
		if !page.IsTruncated {
			return zones, nil
		}
		in.Marker = page.NextMarker
	}
}

// takeCounts gives the zones in use the counts that they have in listed.
func (a *account) takeCounts(listed []hostedZone) {
	counts := map[string]int{}
	for _, z := range listed {
		counts[z.id] = z.sets
	}
	for i, z := range a.zones {
		a.zones[i].sets = counts[z.id]
	}
}

// filter returns the zones that pass all filters but the tags, and the apex of one that only
// MatchParent would let in, if there is one.
func (c *Config) filter(all []hostedZone) (zones []hostedZone, parent string) {
	for _, z := range all {
		if !c.selects(z) || !c.Domains.MatchZone(z.apex) {
			continue
		}
		if c.MatchParent || c.Domains.Match(z.apex) {
			zones = append(zones, z)
		} else {
			parent = z.apex
		}
	}
	return zones, parent
}

// selects reports whether z has the configured ID and type.
func (c *Config) selects(z hostedZone) bool {
	named := func(id string) bool { return bareID(id) != "" && strings.HasSuffix(z.id, bareID(id)) }
	return (len(c.ZoneIDs) == 0 || slices.ContainsFunc(c.ZoneIDs, named)) && (c.ZoneType == "" || c.ZoneType == z.kind)
}

// tagged returns those of zones that have all the configured tags.
func (a *account) tagged(ctx context.Context, zones []hostedZone) ([]hostedZone, error) {
	if len(a.config.ZoneTags) == 0 {
		return zones, nil
	}
	tags := map[string][]types.Tag{}
	for chunk := range slices.Chunk(zones, maxTagged) {
		in := &route53.ListTagsForResourcesInput{ResourceType: types.TagResourceTypeHostedzone}
		for _, z := range chunk {
			in.ResourceIds = append(in.ResourceIds, z.id)
		}
		out, err := fetch(ctx, a, a.client.listTags, in)
		if err != nil {
			return nil, err
		}
		for _, set := range out.ResourceTagSets {
			tags[bareID(sdk.ToString(set.ResourceId))] = set.Tags
		}
	}
	return slices.DeleteFunc(zones, func(z hostedZone) bool {
		return slices.ContainsFunc(a.config.ZoneTags, func(wanted string) bool { return !hasTag(tags[z.id], wanted) })
	}), nil
}

func hasTag(tags []types.Tag, wanted string) bool {
	key, value, _ := strings.Cut(wanted, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	return slices.ContainsFunc(tags, func(tag types.Tag) bool {
		return sdk.ToString(tag.Key) == key && (value == "" || sdk.ToString(tag.Value) == value)
	})
}

// bareID returns a hosted zone's ID, given alone, as the API's path or as an ARN.
func bareID(id string) string {
	id = strings.TrimRight(strings.TrimSpace(id), "/")
	return strings.ToUpper(id[strings.LastIndexByte(id, '/')+1:])
}
