package registry

import (
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	heritageKey  = "heritage"
	heritage     = "external-dns"
	dualStackKey = "external-dns/dualstack"
	hostKey      = "external-dns/host"
	ownerKey     = "external-dns/owner"
	resourceKey  = "external-dns/resource"
)

// Ownership is the content of an ownership record.
type Ownership struct {
	Owner string
	// Resource is kind/namespace/name. Very old records have none.
	Resource string
	// Host is the name that is owned. It is set only under a fallback name, which does not show it.
	Host string
	// DualStack is read and never written. Up to v0.15, ExternalDNS set it for an alias that had an
	// AAAA twin, and gave the twin no ownership record.
	DualStack bool
}

// Encode returns o as a TXT value. The same input always gives the same value.
func (r *Registry) Encode(o Ownership) string {
	// ExternalDNS deletes a record by rebuilding it with the keys sorted, so the order is fixed.
	var hostLead, resourceLead string
	if o.Host != "" {
		hostLead = "," + hostKey + "="
	}
	if o.Resource != "" {
		resourceLead = "," + resourceKey + "="
	}
	text := heritageKey + "=" + heritage + hostLead + o.Host + "," + ownerKey + "=" + o.Owner + resourceLead + o.Resource
	if r.encrypt {
		text = r.sealer.seal(text)
	}
	return endpoint.QuoteTXT(text)
}

// Decode reads one TXT value. It reports false for a value that is no ownership record, or that is
// encrypted with a key that r does not have.
func (r *Registry) Decode(value string) (Ownership, bool) {
	// Some providers store the quotes that ExternalDNS sent them as part of the text.
	text := strings.Trim(endpoint.UnquoteTXT(value), `"`)
	o, ok := parse(text)
	if !ok && r.sealer != nil {
		return parse(r.sealer.open(text))
	}
	return o, ok
}

// MentionsHeritage reports whether a TXT value has, anywhere in it, the words that make an ownership
// record. That is wider than what [Registry.Decode] reads, since some of ExternalDNS's providers
// take each string of a long value for a value of its own.
func MentionsHeritage(value string) bool {
	return strings.Contains(endpoint.UnquoteTXT(value), heritageKey+"="+heritage)
}

// parse reads the plain text of an ownership record: key=value pairs, separated by commas.
func parse(text string) (Ownership, bool) {
	var o Ownership
	hasHeritage := false
	for pair := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(pair, "=")
		switch key {
		case heritageKey:
			if value != heritage {
				return Ownership{}, false
			}
			hasHeritage = true
		case dualStackKey:
			o.DualStack = value == "true"
		case hostKey:
			o.Host = value
		case ownerKey:
			o.Owner = value
		case resourceKey:
			o.Resource = value
		}
	}
	if !hasHeritage {
		return Ownership{}, false
	}
	return o, true
}
