package endpoint

import (
	"slices"
	"strconv"
	"strings"
)

// Record is one record set as a zone stores it.
type Record struct {
	// Name is in lower case and has no final dot. A wildcard starts with "*.".
	Name string `json:"name"`
	// Type is in upper case.
	Type          string `json:"type"`
	SetIdentifier string `json:"setIdentifier,omitempty"`
	TTL           TTL    `json:"ttl,omitempty"`
	// Values are sorted and distinct, and canonical. Package rdata gives them that form, which is a
	// zone file's, except that a host name is in lower case and has no final dot. The root is ".".
	//
	//	A, AAAA                 192.0.2.1, 2001:db8::1 (a host name in an alias)
	//	CNAME, NS, PTR, DNAME   host.example.com
	//	MX                      10 mail.example.com
	//	SRV                     10 5 5060 sip.example.com
	//	CAA                     0 issue "ca.example.net"
	//	NAPTR                   100 10 "S" "SIP+D2U" "" _sip._udp.example.com
	//	HTTPS, SVCB             1 . alpn="h2,h3" port="8443"
	//
	// A TXT value is exactly what the zone stores, in a form that [UnquoteTXT] reads, and is compared
	// by its text. Hostmaster writes what [QuoteTXT] returns. Values of other types are only ever shown.
	Values     []string         `json:"values"`
	Properties ProviderSpecific `json:"properties,omitempty"`
	// Token is the provider's own note of what it read, such as an ETag or record IDs. It comes
	// back unchanged with the record in a later [Change]. Leave it empty unless it is needed, since
	// one is kept for every record set.
	Token string `json:"-"`
}

// Key identifies a record set within its zone.
type Key struct{ Name, Type, SetIdentifier string }

// Key returns the identity of r.
func (r *Record) Key() Key { return Key{Name: r.Name, Type: r.Type, SetIdentifier: r.SetIdentifier} }

// Equal reports whether r and other are the same in all but their tokens.
func (r *Record) Equal(other *Record) bool {
	return r.Key() == other.Key() && r.TTL == other.TTL &&
		slices.Equal(r.Values, other.Values) && slices.Equal(r.Properties, other.Properties)
}

// Clone returns a copy that shares nothing changeable with r.
func (r *Record) Clone() *Record {
	out := *r
	out.Values = slices.Clone(r.Values)
	out.Properties = slices.Clone(r.Properties)
	return &out
}

// IsAlias reports whether r has [AliasProperty].
func (r *Record) IsAlias() bool {
	value, _ := r.Properties.Get(AliasProperty)
	return value == "true"
}

// String formats r much as a zone file would.
func (r *Record) String() string {
	words := []string{r.Name}
	if r.TTL > 0 {
		words = append(words, strconv.FormatInt(int64(r.TTL), 10))
	}
	words = append(words, r.Type, strings.Join(r.Values, ","))
	if r.SetIdentifier != "" {
		words = append(words, "set="+strconv.Quote(r.SetIdentifier))
	}
	for _, property := range r.Properties {
		words = append(words, property.Name+"="+strconv.Quote(property.Value))
	}
	return strings.Join(words, " ")
}

// Change is what is to be written for one name: its record sets and their ownership records.
type Change struct {
	Name string `json:"name"`
	// Owner and Resource say on whose behalf the change is made.
	Owner    string `json:"owner,omitempty"`
	Resource string `json:"resource,omitempty"`
	// Edits are in an order that is safe to apply one by one. No two touch the same set.
	Edits []Edit `json:"edits"`
	// Unchanged are sets that the change relies on and does not edit, such as its ownership records.
	Unchanged []Record `json:"-"`
	// Vacant are the edited names at which nothing at all was read.
	Vacant []string `json:"-"`
}

// Edit replaces one record set. With no Old it creates the set, and with no New it deletes it.
type Edit struct {
	// Old is the whole set, exactly as it was read.
	Old *Record `json:"old,omitempty"`
	// New is the whole set as it is to be.
	New *Record `json:"new,omitempty"`
	// Ownership is set on an edit that changes only ownership records. Its New carries the set
	// identifier and the properties of the record that it owns, and a zone ignores those that a TXT
	// cannot have. A TXT set may hold both ownership records and users' values.
	Ownership bool `json:"ownership,omitempty"`
}

// Key returns the identity of the set that e edits.
func (e Edit) Key() Key {
	if e.New != nil {
		return e.New.Key()
	}
	return e.Old.Key()
}
