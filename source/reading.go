package source

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// maxWarnings bounds what one object can put into logs and Events.
const maxWarnings = 20

// Reading gathers what one object asks for. A [Kind] hands it hosts and targets as they are written.
// It makes them canonical, applies the options and annotations that all kinds share, and builds the
// claim and its trace.
type Reading struct {
	kind   *kind
	object metav1.Object
	ours   Annotations

	find    finder
	queries []query
	// waiting is set if a lookup could not be answered yet, so that the result means nothing.
	waiting bool

	claim *endpoint.Claim
	// extras go into the claim when it is built.
	extras   endpoint.Extras
	trace    Trace
	excluded []string
	groups   []group
	// causes are those given to [Reading.WhyNoAddress].
	causes []string
}

// group is the result of one call of [Reading.Point].
type group struct {
	names, targets []string
	// givenUp is set if the target filters took every target, which is not the loss of an address.
	givenUp bool
	// plain is set if the object's TTL, set identifier and properties do not apply.
	plain bool
}

func (k *kind) newReading(object metav1.Object, find finder) *Reading {
	r := &Reading{kind: k, object: object, find: find}
	if !k.ignoresAnnotations {
		r.ours = readAnnotations(object.GetAnnotations(), k.prefixes)
	}
	r.claim = &endpoint.Claim{
		Resource: k.resourceOf(object), Object: k.objectType(object),
		UID: string(object.GetUID()), Created: max(0, object.GetCreationTimestamp().Unix()),
	}
	r.extras.RequestedAt = object.GetAnnotations()[requestedAtKey]
	return r
}

// run has the kind read the object.
func (r *Reading) run() Trace {
	if r.kind.class != nil {
		r.claim.Class = r.kind.class(r.object)
	}
	if !r.kind.ignoresProperties {
		r.extras.SetIdentifier = r.Annotation("set-identifier").Value
		r.extras.Properties = r.ours.properties()
	}
	r.readTTL()
	r.readExclusions()
	r.kind.read(r, r.object)
	r.trace.Resource = r.claim.Resource
	r.trace.Claim = r.build()
	return r.trace
}

// Annotation returns the object's annotation with this name after the prefix, such as "target".
func (r *Reading) Annotation(name string) Annotation { return r.ours[name] }

// Point asks for each host to point at each target. The targets are those of the annotation chosen
// if it has any, and otherwise those found, such as in a status. Without any, the hosts have lost
// their address. Point can be called many times, and a host that comes again gets all its targets.
// It returns the canonical names that are asked for, which must not be changed.
func (r *Reading) Point(hosts []Item, chosen Annotation, found []Item) (names []string) {
	g := group{names: r.addHosts(hosts)}
	g.targets, g.givenUp = r.addTargets(chosen, found, len(g.names) > 0)
	r.groups = append(r.groups, g)
	if g.givenUp {
		return nil
	}
	return g.names
}

// PointPlain is [Reading.Point] for hosts that take nothing from the object's annotations: no target,
// TTL, set identifier or property. A host that is given to Point too takes them after all.
func (r *Reading) PointPlain(hosts, found []Item) {
	r.Point(hosts, Annotation{}, found)
	r.groups[len(r.groups)-1].plain = !r.kind.alwaysHasTTL
}

// Want asks for hosts that must get no new address at present, not even from --default-targets.
func (r *Reading) Want(hosts []Item) {
	r.groups = append(r.groups, group{names: r.addHosts(hosts)})
}

// NewRecord returns a set for [Reading.AddRecord] with the object's TTL, set identifier and properties.
func (r *Reading) NewRecord(name, recordType string, values ...string) endpoint.ClaimedRecord {
	return endpoint.ClaimedRecord{
		Name: name, Type: recordType, Values: values,
		SetIdentifier: r.extras.SetIdentifier, TTL: r.claim.TTL, Properties: r.extras.Properties,
	}
}

// AddRecord asks for one record set, whose values must be canonical. Its name is checked like a
// host. Field says where it came from.
func (r *Reading) AddRecord(record endpoint.ClaimedRecord, field string) {
	for _, name := range r.addHosts([]Item{{Value: record.Name, Field: field}}) {
		record.Name = name
		record.Values = sortedSet(slices.Clone(record.Values))
		r.claim.Records = append(r.claim.Records, record)
	}
}

// Link adds a step to the trace. Broken says why the chain ends there, and is empty if it goes on.
func (r *Reading) Link(to, broken string) {
	r.trace.Links = append(r.trace.Links, Link{To: to, Broken: broken})
}

// GiveUp says that the object asks for nothing, as if a filter had left it out.
func (r *Reading) GiveUp(why string) { r.trace.Dropped = why }

// NoGrace says that the object's addresses are soon reused, so that its names must not outlast them.
func (r *Reading) NoGrace() { r.claim.NoGrace = true }

// Refuse says that the object cannot be understood, so that it keeps the records that it has. The
// problem gives the cause and what to do about it. The first is the one that is told.
func (r *Reading) Refuse(problem string) {
	if r.claim.Problem == "" {
		r.claim.Problem = problem
	}
}

// Warn reports a part that is left out while the rest stands. Host is empty unless that is a host.
func (r *Reading) Warn(host, message string) {
	warning := endpoint.Warning{Name: fmt.Sprintf("%.300s", host), Message: message}
	switch count := len(r.extras.Warnings); {
	case count > maxWarnings || slices.Contains(r.extras.Warnings, warning):
		return
	case count == maxWarnings:
		warning = endpoint.Warning{Message: fmt.Sprintf("more is wrong than the first %d warnings say", maxWarnings)}
	}
	r.extras.Warnings = append(r.extras.Warnings, warning)
}

func (r *Reading) refuseMalformed(cause error) {
	if cause != nil {
		r.Refuse(fmt.Sprintf("it does not have the form of a %s: %.300q", r.kind.api.kind, cause))
	}
}

func (r *Reading) defaultTTL() endpoint.TTL { return endpoint.TTL(r.kind.opts.MinTTL / time.Second) }

func (r *Reading) readTTL() {
	r.claim.TTL = r.defaultTTL()
	found := r.Annotation("ttl")
	if found.Value == "" {
		return
	}
	ttl, err := parseTTL(found.Value)
	if err != nil {
		r.Warn("", fmt.Sprintf("%s: %.100q is ignored: %v", found.Field(), found.Value, err))
		return
	}
	r.claim.TTL = ttl
}

// prefersAlias reports whether the options make an alias of these targets.
func (r *Reading) prefersAlias(targets []string) bool {
	isAddress := func(target string) bool { return endpoint.TargetType(target) != endpoint.RecordTypeCNAME }
	return r.kind.opts.PreferAlias && len(targets) > 0 && !slices.ContainsFunc(targets, isAddress)
}

// propertiesFor returns the object's properties, with the alias if these targets are to be one.
func (r *Reading) propertiesFor(targets []string) endpoint.ProviderSpecific {
	alias := r.prefersAlias(targets)
	var found Annotation
	if !r.kind.ignoresProperties {
		found = r.Annotation("alias")
	}
	switch strings.ToLower(found.Value) {
	case "":
	case "true":
		alias = true
	case "false":
		alias = false
	default:
		r.Warn("", fmt.Sprintf("%s: %.100q is ignored: write true or false", found.Field(), found.Value))
	}
	if alias {
		return r.extras.Properties.With(endpoint.AliasProperty, "true")
	}
	return r.extras.Properties
}
