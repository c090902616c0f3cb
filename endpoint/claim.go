package endpoint

import (
	"cmp"
	"slices"
	"strings"
)

// Claim is all that one object asks of DNS. Most objects point each of their Names at all of their
// Targets. Whatever does not fit that pattern is in Records. [Claim.Extras] has what few objects need.
type Claim struct {
	// Resource identifies the object as kind/namespace/name, or as kind/name if it has no namespace.
	// It is what the object's ownership records say.
	Resource string
	// Object is the object's type in the Kubernetes API, which Events need. It is nil for a claim
	// that no Kubernetes object made. Claims of one kind share the value, so it must not be changed.
	Object *ObjectType
	// UID is the object's Kubernetes UID, which Events need. A manifest has none.
	UID string
	// Created is the object's creation time in Unix seconds. The older claim wins a free name.
	Created int64
	// Class is the Ingress class. Claims of one kind, namespace and class pool their addresses.
	Class string

	// Names are canonical, sorted and distinct.
	Names []string
	// Targets are canonical, sorted and distinct. There are none while the object has no address.
	Targets Targets
	TTL     TTL

	// Records are record sets that each have their own name, type and settings. They are in order of
	// name, set identifier and type. A name in Names has no A, AAAA or CNAME set here under the
	// claim's own set identifier.
	Records []ClaimedRecord

	// ExplicitTargets is set if someone chose the targets, as with the target annotation. Addresses
	// that other objects have from their status neither join nor displace such targets.
	ExplicitTargets bool
	// NoGrace is set if the addresses are soon given to something else, as those of Pods are. A name
	// that loses them is given up, and is not kept for the grace period.
	NoGrace bool
	// Unreadable is set, with a Problem, on the claim of a file that could not be parsed. Such a
	// file may hide any objects, so no deletion that nobody witnessed is safe meanwhile.
	Unreadable bool
	// Acknowledged is what the object's status says about its Generation.
	Acknowledged Acknowledgement
	// Generation is the object's metadata.generation, if it has a status that says which one is in DNS.
	// With 32 bits it fits beside the flags.
	Generation uint32

	// Problem says why the object cannot be understood, and what to do about it. Such an object
	// keeps the records that it has. Its claim has no Targets, and Names holds what it may have meant.
	Problem string

	extras *Extras
}

// Acknowledgement is how much of "this generation is in DNS" the status of an object says.
type Acknowledgement uint8

// Each acknowledgement includes the one before it.
const (
	NotAcknowledged Acknowledgement = iota
	// AcknowledgedGeneration means that status.observedGeneration is the object's generation.
	AcknowledgedGeneration
	// AcknowledgedReady means that the condition Ready is true for that generation too.
	AcknowledgedReady
)

// MayMean reports whether c, for being broken, may mean record sets at name that it does not list.
func (c *Claim) MayMean(name string) bool {
	has := func(entry string) bool {
		_, found := slices.BinarySearch(c.Extras().Unclear, entry)
		return found
	}
	return c.Problem != "" || has(name) || has(AnyName) || has(AnyReverseName) && InDomain(name, "arpa")
}

// ObjectType is the apiVersion and kind of a Kubernetes object.
type ObjectType struct{ APIVersion, Kind string }

// ClaimedRecord is one record set that a [Claim] asks for.
type ClaimedRecord struct {
	// Name is canonical.
	Name string
	// Type is in upper case.
	Type          string
	SetIdentifier string
	TTL           TTL
	// Values are sorted and distinct, and in the form that [Record] has. An A set without values
	// and without a Problem stands for a name that is wanted and has no address at present.
	Values     []string
	Properties ProviderSpecific
	// Optional is set on a set that comes with the object without anyone asking for it, such as the
	// SRV record of a NodePort. If its type is not managed, it is left out and that is no problem.
	Optional bool
	// Problem says why the set cannot be understood, and what to do about it. Such a set has no
	// Values. It keeps the records that it has, and affects no other set.
	Problem string
}

// IsReverse reports whether r is a PTR set that follows from an address, and that nobody spelt out.
// All such sets at one name pool their values, whichever objects they are of.
func (r ClaimedRecord) IsReverse() bool { return r.Optional && r.Type == RecordTypePTR }

// Compare gives the order of [Claim.Records]: by name, set identifier and type.
func (r ClaimedRecord) Compare(other ClaimedRecord) int {
	return cmp.Or(cmp.Compare(r.Name, other.Name), cmp.Compare(r.SetIdentifier, other.SetIdentifier), cmp.Compare(r.Type, other.Type))
}

// Equal reports whether r and other are the same in every field.
func (r ClaimedRecord) Equal(other ClaimedRecord) bool {
	return r.Name == other.Name && r.Type == other.Type && r.SetIdentifier == other.SetIdentifier &&
		r.TTL == other.TTL && r.Optional == other.Optional && r.Problem == other.Problem &&
		slices.Equal(r.Values, other.Values) && slices.Equal(r.Properties, other.Properties)
}

// Kind returns the kind of object that made the claim, as c.Resource spells it.
func (c *Claim) Kind() string { return KindOf(c.Resource) }

// Namespace returns the object's namespace, or "" if it has none.
func (c *Claim) Namespace() string { return NamespaceOf(c.Resource) }

// AllNames returns a new list of the names in Names and in Records, which may repeat. The claim may be nil.
func (c *Claim) AllNames() []string {
	if c == nil {
		return nil
	}
	names := slices.Clone(c.Names)
	for _, record := range c.Records {
		names = append(names, record.Name)
	}
	return names
}

// MayWant reports whether one of the claim's [Extras.UnknownNames] stands for name. The claim may be nil.
func (c *Claim) MayWant(name string) bool {
	return c != nil && slices.ContainsFunc(c.Extras().UnknownNames, func(pattern string) bool {
		suffix, isWildcard := strings.CutPrefix(pattern, "*")
		return name == pattern || isWildcard && strings.HasSuffix(name, suffix)
	})
}

// KindOf returns the kind in a resource such as ingress/shop/web.
func KindOf(resource string) string {
	kind, _, _ := strings.Cut(resource, "/")
	return kind
}

// NamespaceOf returns the namespace in a resource such as ingress/shop/web. It returns "" for an
// object that has none, such as node/worker-1.
func NamespaceOf(resource string) string {
	_, rest, _ := strings.Cut(resource, "/")
	namespace, _, namespaced := strings.Cut(rest, "/")
	if !namespaced {
		return ""
	}
	return namespace
}

// Clone returns a copy that shares nothing changeable with c.
func (c *Claim) Clone() *Claim {
	out := *c
	out.Names = slices.Clone(c.Names)
	out.Targets = slices.Clone(c.Targets)
	out.SetExtras(c.Extras().clone())
	out.Records = slices.Clone(c.Records)
	for i, record := range c.Records {
		out.Records[i].Values = slices.Clone(record.Values)
		out.Records[i].Properties = slices.Clone(record.Properties)
	}
	return &out
}

// Equal reports whether c and other are the same in every field.
func (c *Claim) Equal(other *Claim) bool {
	sameType := c.Object == other.Object || c.Object != nil && other.Object != nil && *c.Object == *other.Object
	sameObject := sameType && c.Resource == other.Resource && c.UID == other.UID &&
		c.Generation == other.Generation && c.Acknowledged == other.Acknowledged && c.Created == other.Created && c.Class == other.Class
	sameSettings := c.TTL == other.TTL && c.ExplicitTargets == other.ExplicitTargets && c.NoGrace == other.NoGrace
	sameRecords := slices.Equal(c.Names, other.Names) && slices.Equal(c.Targets, other.Targets) &&
		slices.EqualFunc(c.Records, other.Records, ClaimedRecord.Equal)
	sameProblems := c.Problem == other.Problem && c.Unreadable == other.Unreadable
	return sameObject && sameSettings && sameRecords && sameProblems && c.Extras().equal(other.Extras())
}

// Endpoints returns one Endpoint for each name and record type that c asks for.
func (c *Claim) Endpoints() []*Endpoint {
	sets := c.Targets.Records("")
	extras := c.Extras()
	out := make([]*Endpoint, 0, len(c.Names)*len(sets)+len(c.Records))
	for _, name := range c.Names {
		for _, set := range sets {
			out = append(out, c.endpoint(ClaimedRecord{
				Name: name, Type: set.Type, Values: set.Values,
				SetIdentifier: extras.SetIdentifier, TTL: c.TTL, Properties: extras.Properties,
			}))
		}
	}
	for _, record := range c.Records {
		if len(record.Values) > 0 {
			out = append(out, c.endpoint(record))
		}
	}
	return out
}

func (c *Claim) endpoint(record ClaimedRecord) *Endpoint {
	return &Endpoint{
		DNSName: record.Name, RecordType: record.Type, Targets: slices.Clone(record.Values),
		SetIdentifier: record.SetIdentifier, RecordTTL: record.TTL,
		Labels: Labels{ResourceLabelKey: c.Resource}, ProviderSpecific: slices.Clone(record.Properties),
	}
}
