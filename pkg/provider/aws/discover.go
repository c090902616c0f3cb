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

// refresh brings a.zones up to date, or leaves them as they are.
func (a *account) refresh(ctx context.Context) error {
	if !a.listed.IsZero() && time.Since(a.listed) < a.config.ZonesCache {
		return nil
	}
	var zones []*zone
	parent := ""
	for in := (&route53.ListHostedZonesInput{}); ; {
		page, err := fetch(ctx, a, a.client.listZones, in)
		if err != nil {
			return err
		}
		for _, hosted := range page.HostedZones {
			switch z, c := newZone(a, hosted), a.config; {
			case !c.selects(z) || !c.Domains.MatchZone(z.apex):
			case c.MatchParent || c.Domains.Match(z.apex):
				zones = append(zones, z)
			default:
				parent = z.apex
			}
		}
		if !page.IsTruncated {
			break
		}
		in.Marker = page.NextMarker
	}
	zones, err := a.tagged(ctx, zones)
	if err == nil {
		a.zones, a.parent, a.listed = zones, parent, time.Now()
	}
	return err
}

// selects reports whether z has the configured ID and type.
func (c *Config) selects(z *zone) bool {
	named := func(id string) bool { return bareID(id) != "" && strings.HasSuffix(z.id, bareID(id)) }
	return (len(c.ZoneIDs) == 0 || slices.ContainsFunc(c.ZoneIDs, named)) && (c.ZoneType == "" || c.ZoneType == z.kind)
}

// tagged returns those of zones that have all the configured tags.
func (a *account) tagged(ctx context.Context, zones []*zone) ([]*zone, error) {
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
	return slices.DeleteFunc(zones, func(z *zone) bool {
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
