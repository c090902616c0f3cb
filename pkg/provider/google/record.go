package google

import (
	"encoding/json"
	"slices"

	dns "google.golang.org/api/dns/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// decode returns a stored set in canonical form. A deletion has to repeat the set exactly, so one
// that encode would not give back is kept whole in the token.
func decode(set *dns.ResourceRecordSet) endpoint.Record {
	record := endpoint.Record{Name: endpoint.FoldName(set.Name), Type: set.Type, TTL: endpoint.TTL(set.Ttl)}
	record.Values = stored.Values(set.Type, slices.Clone(set.Rrdatas))
	plain := encode(&record)
	if plain.Name != set.Name || !slices.Equal(plain.Rrdatas, set.Rrdatas) ||
		set.RoutingPolicy != nil || len(set.SignatureRrdatas) > 0 {
		text, _ := json.Marshal(set) // it came from JSON
		record.Token = string(text)
	}
	return record
}

// encode returns the set that stores record.
func encode(record *endpoint.Record) *dns.ResourceRecordSet {
	return &dns.ResourceRecordSet{
		Name: record.Name + ".", Type: record.Type, Ttl: int64(record.TTL), Rrdatas: stored.ZoneFile(record.Type, record.Values),
		ForceSendFields: []string{"Ttl"},
	}
}

// asRead returns the set that record was decoded from.
func asRead(record *endpoint.Record) *dns.ResourceRecordSet {
	set := &dns.ResourceRecordSet{ForceSendFields: []string{"Ttl"}}
	if record.Token == "" || json.Unmarshal([]byte(record.Token), set) != nil {
		return encode(record)
	}
	return set
}
