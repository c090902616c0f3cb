package pdns

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// typeAlias is the type whose target PowerDNS resolves itself. It is shown as a CNAME with
// [endpoint.AliasProperty].
const typeAlias = "ALIAS"

// rrset is a record set as the API has it.
type rrset struct {
	Name       string  `json:"name"`
	Type       string  `json:"type"`
	TTL        int64   `json:"ttl,omitempty"`
	ChangeType string  `json:"changetype,omitempty"`
	Records    []entry `json:"records,omitempty"`
}

type entry struct {
	Content  string `json:"content"`
	Disabled bool   `json:"disabled"`
}

func aliasProperties() endpoint.ProviderSpecific {
	return endpoint.ProviderSpecific{{Name: endpoint.AliasProperty, Value: "true"}}
}

// record returns the values that are served, and the entries that are not.
func (s *rrset) record() (set endpoint.Record, disabled []entry) {
	set = endpoint.Record{Name: endpoint.FoldName(s.Name), Type: s.Type, TTL: endpoint.TTL(s.TTL)}
	if s.Type == typeAlias {
		set.Type = endpoint.RecordTypeCNAME
		set.Properties = aliasProperties()
	}
	for _, e := range s.Records {
		if e.Disabled {
			disabled = append(disabled, e)
		} else {
			set.Values = append(set.Values, valueOf(set.Type, e.Content))
		}
	}
	set.Values = stored.Values(set.Type, set.Values)
	return set, disabled
}

// storedKey identifies a set by the type that the server has for it.
func storedKey(set *endpoint.Record) endpoint.Key {
	if set.Type == endpoint.RecordTypeCNAME && set.IsAlias() {
		return endpoint.Key{Name: set.Name, Type: typeAlias}
	}
	return endpoint.Key{Name: set.Name, Type: set.Type}
}

// replacement gives a set exactly these values, beside the disabled entries that it has.
func replacement(key endpoint.Key, ttl endpoint.TTL, values []string, disabled []entry) rrset {
	s := rrset{Name: key.Name + ".", Type: key.Type, TTL: int64(ttl), ChangeType: "REPLACE"}
	for _, value := range values {
		s.Records = append(s.Records, entry{Content: contentOf(key.Type, value)})
	}
	for _, e := range disabled {
		if !slices.Contains(s.Records, entry{Content: e.Content}) {
			s.Records = append(s.Records, e)
		}
	}
	if len(s.Records) == 0 {
		s.TTL = 0
		s.ChangeType = "DELETE"
	}
	return s
}

// isDNSSEC reports whether a type is one of DNSSEC's, which a presigned zone lists.
func isDNSSEC(recordType string) bool {
	return slices.Contains([]string{"DNSKEY", "NSEC", "NSEC3", "NSEC3PARAM", "RRSIG"}, recordType)
}
