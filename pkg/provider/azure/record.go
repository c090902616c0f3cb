package azure

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// kept is the data of a stored set that its Record does not show, and that an update must not lose.
// If there is any, it is the second line of the token, after the ETag.
type kept struct {
	// Strings are the TXT records, if one of them is not cut as split would cut it.
	Strings [][]string `json:"strings,omitempty"`
	// Metadata is that of a service whose tags we do not manage.
	Metadata map[string]*string `json:"metadata,omitempty"`
}

func makeToken(etag string, extra kept) string {
	if len(extra.Strings)+len(extra.Metadata) == 0 {
		return etag
	}
	text, _ := json.Marshal(extra) // it holds only strings
	return etag + "\n" + string(text)
}

func parseToken(token string) (etag string, extra kept) {
	etag, text, _ := strings.Cut(token, "\n")
	_ = json.Unmarshal([]byte(text), &extra) // most tokens have no second line
	return etag, extra
}

// decode returns a stored set in canonical form. An alias to an Azure resource has no values.
func (z *zone) decode(set *armdns.RecordSet) endpoint.Record {
	p := value(set.Properties)
	record := endpoint.Record{Name: z.apex, Type: strings.Clone(path.Base(value(set.Type))), TTL: endpoint.TTL(value(p.TTL))}
	if name := value(set.Name); name != "@" {
		record.Name = endpoint.FoldName(name) + "." + z.apex
	}
	values := valuesOf(record.Type, &p)

	var extra kept
	texts := mapped(p.TxtRecords, func(r *armdns.TxtRecord) []string { return mapped(r.Value, value) })
	for _, parts := range texts {
		text := strings.Join(parts, "")
		values = append(values, stored.TextValue(text))
		if !slices.Equal(parts, split(text)) {
			extra.Strings = texts
		}
	}
	if z.tags {
		record.Properties = metadataProperties(p.Metadata)
	} else {
		extra.Metadata = p.Metadata
	}
	record.Values = stored.Values(record.Type, values)
	record.Token = makeToken(value(set.Etag), extra)
	return record
}

func valuesOf(recordType string, p *armdns.RecordSetProperties) []string {
	switch recordType {
	case "A":
		return mapped(p.ARecords, func(r *armdns.ARecord) string { return value(r.IPv4Address) })
	case "AAAA":
		return mapped(p.AaaaRecords, func(r *armdns.AaaaRecord) string { return value(r.IPv6Address) })
	case "CNAME":
		if target := value(p.CnameRecord).Cname; target != nil {
			return []string{*target}
		}
	case "CAA":
		return mapped(p.CaaRecords, func(r *armdns.CaaRecord) string {
			return fmt.Sprintf("%d %s %q", value(r.Flags), value(r.Tag), value(r.Value))
		})
	case "MX":
		return mapped(p.MxRecords, func(r *armdns.MxRecord) string { return fmt.Sprintf("%d %s", value(r.Preference), value(r.Exchange)) })
	case "NS":
		return mapped(p.NsRecords, func(r *armdns.NsRecord) string { return value(r.Nsdname) })
	case "PTR":
		return mapped(p.PtrRecords, func(r *armdns.PtrRecord) string { return value(r.Ptrdname) })
	case "SOA":
		return []string{value(value(p.SoaRecord).Host)}
	case "SRV":
		return mapped(p.SrvRecords, func(r *armdns.SrvRecord) string {
			return fmt.Sprintf("%d %d %d %s", value(r.Priority), value(r.Weight), value(r.Port), value(r.Target))
		})
	}
	return nil
}
