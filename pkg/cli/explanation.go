package cli

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// explanation is what explain prints.
type explanation struct {
	// Objects are the one that was asked about, or those that mention the name.
	Objects []explainedObject `json:"objects"`
	Names   []explainedName   `json:"names"`
	// UnreadKinds has a verdict for each kind that cannot be read, and so may hide other claimants.
	UnreadKinds []verdict `json:"unreadKinds,omitempty"`
	query       query
	// kinds are those that --source reads.
	kinds []string
}

func (e *explanation) addUnreadKinds(problems []controller.Report) {
	for _, report := range problems {
		if report.Problem.Reason == controller.ReasonSourceUnavailable {
			e.UnreadKinds = append(e.UnreadKinds, verdictOfProblem(report.Problem))
		}
	}
}

// explainedObject shows how one object was read.
type explainedObject struct {
	Resource string       `json:"resource"`
	Names    []tracedItem `json:"names"`
	Targets  []tracedItem `json:"targets"`
	// Links are the steps from the object to its targets, if it depends on other objects.
	Links    []tracedLink         `json:"links,omitempty"`
	Misspelt []misspeltAnnotation `json:"misspelt,omitempty"`
	// LeftOut is why the whole object is not read.
	LeftOut  string    `json:"leftOut,omitempty"`
	Verdicts []verdict `json:"verdicts,omitempty"`
}

// tracedItem is a name or a target, with the field that it came from.
type tracedItem struct {
	Value   string `json:"value"`
	From    string `json:"from"`
	LeftOut string `json:"leftOut,omitempty"`
}

type tracedLink struct {
	To     string `json:"to"`
	Broken string `json:"broken,omitempty"`
}

type misspeltAnnotation struct {
	Key   string `json:"key"`
	Meant string `json:"meant,omitempty"`
}

type explainedName struct {
	Name string `json:"name"`
	// Rivals are the other claimants, if the question was about an object.
	Rivals   []rival         `json:"rivals,omitempty"`
	Zones    []explainedZone `json:"zones"`
	Verdicts []verdict       `json:"verdicts"`
	Reported *reportedEvent  `json:"reported,omitempty"`
	// eventsErr is why the Events about a pending name could not be read.
	eventsErr error
}

type rival struct {
	Resource string   `json:"resource"`
	Targets  []string `json:"targets"`
}

type explainedZone struct {
	Name    string            `json:"name"`
	ID      string            `json:"id"`
	Records []endpoint.Record `json:"records"`
	Owners  []explainedOwner  `json:"owners"`
	Holder  string            `json:"holder,omitempty"`
	// Edits are what the controller has yet to write.
	Edits    []endpoint.Edit    `json:"edits,omitempty"`
	Wildcard *explainedWildcard `json:"wildcard,omitempty"`
	// unread is set if the zone could not be listed, and hasRegistry unless --registry is noop.
	unread, hasRegistry bool
}

// explainedOwner is one ownership record.
type explainedOwner struct {
	Owner    string `json:"owner"`
	Ours     bool   `json:"ours"`
	Record   string `json:"record"`
	Resource string `json:"resource,omitempty"`
}

// explainedWildcard is the wildcard that answers for a name that has no records.
type explainedWildcard struct {
	Name    string            `json:"name"`
	Records []endpoint.Record `json:"records"`
	Holder  string            `json:"holder,omitempty"`
}

// newExplainedObject shows all the targets of a trace, and the names for which show is true.
func newExplainedObject(trace source.Trace, show func(source.Item) bool) explainedObject {
	object := explainedObject{Resource: trace.Resource, Names: []tracedItem{}, Targets: []tracedItem{}, LeftOut: trace.Dropped}
	for _, host := range trace.Hosts {
		if show(host) {
			object.Names = append(object.Names, tracedItem{Value: host.Value, From: host.Field, LeftOut: host.Dropped})
		}
	}
	for _, target := range trace.Targets {
		if target.Host == "" || show(source.Item{Value: target.Host}) {
			object.Targets = append(object.Targets, tracedItem{Value: target.Value, From: target.Field, LeftOut: target.Dropped})
		}
	}
	for _, link := range trace.Links {
		object.Links = append(object.Links, tracedLink{To: link.To, Broken: link.Broken})
	}
	for _, annotation := range trace.Misspelt {
		object.Misspelt = append(object.Misspelt, misspeltAnnotation{Key: annotation.Key, Meant: annotation.Meant})
	}
	return object
}

func newExplainedZone(zone *controller.ZoneInspection, owner string, hasRegistry bool) explainedZone {
	explained := explainedZone{
		Name: zone.Zone, ID: zone.ZoneID, Records: append([]endpoint.Record{}, zone.Records...), Owners: []explainedOwner{},
		Holder: zone.Holder, Edits: zone.Change.Edits, hasRegistry: hasRegistry,
	}
	unavailable := slices.ContainsFunc(zone.Problems, func(p plan.Problem) bool { return p.Reason == controller.ReasonZoneUnavailable })
	explained.unread = unavailable && len(zone.Records) == 0
	for _, record := range zone.Ownership {
		explained.Owners = append(explained.Owners, explainedOwner{
			Owner: record.Owner, Ours: record.Owner == owner, Record: record.Name, Resource: record.Resource,
		})
	}
	return explained
}

func invalidName(q query) explainedName {
	v := verdict{State: state(plan.ReasonInvalidName), Message: "it is not a DNS name: " + q.invalid.Error()}
	return explainedName{Name: q.text, Zones: []explainedZone{}, Verdicts: []verdict{v}}
}

// objectVerdicts returns the verdicts on the parts of an object that were left out and, if names,
// which are those that it asks for, is empty, the reason for that.
func objectVerdicts(trace source.Trace, names []string) []verdict {
	var verdicts []verdict
	add := func(s state, message string) {
		verdicts = append(verdicts, verdict{State: s, Resource: trace.Resource, Message: message})
	}
	if trace.Claim != nil {
		for _, warning := range trace.Claim.Extras().Warnings {
			if warning.Name != "" {
				add(state(plan.ReasonInvalidName), warning.Message)
			} else {
				add(state(controller.ReasonIgnored), warning.Message)
			}
		}
	}
	switch {
	case len(names) > 0:
	case trace.Claim != nil && trace.Claim.Problem != "":
		add(state(controller.ReasonInvalid), trace.Claim.Problem)
	case trace.Claim != nil && trace.Claim.Extras().WhyNoAddress != "":
		add(state(plan.ReasonNoAddress), "it has no address; "+trace.Claim.Extras().WhyNoAddress)
	case len(trace.Hosts) == 0 && trace.Dropped == "":
		add(stateUnclaimed, "it has no names; give it a host, or the hostname annotation")
	default:
		add(stateFiltered, cmp.Or(trace.Dropped, "each of its names is left out"))
	}
	return verdicts
}

// nameVerdicts returns the verdicts on a name for one resource or, if that is empty, for all.
// mentioned says that some object has the name, whether the filters pass it or not.
func nameVerdicts(name *controller.Inspection, resource string, mentioned bool) []verdict {
	if !name.Admitted {
		return []verdict{{State: stateFiltered, Message: outsideDomainFilter}}
	}
	var verdicts []verdict
	add := func(v verdict) {
		concernsIt := resource == "" || v.Resource == "" || v.Resource == resource
		if concernsIt && !slices.Contains(verdicts, v) {
			verdicts = append(verdicts, v)
		}
	}
	problems := slices.Clone(name.Problems)
	for i := range name.Zones {
		zone := &name.Zones[i]
		problems = append(problems, zone.Problems...)
		for _, claimant := range name.Claimants {
			// Problems follow below, all of them and not only the first.
			if v := judge(name, zone, claimant); v.State == statePublished || v.State == statePending {
				add(v)
			}
		}
		if len(name.Claimants) == 0 && len(zone.Change.Edits) > 0 && !slices.ContainsFunc(zone.Problems, isHeld) {
			add(verdict{State: statePending, Message: pendingMessage(zone)})
		}
	}
	for _, problem := range problems {
		add(verdictOfProblem(problem))
	}
	switch {
	case len(name.Claimants) > 0:
	case mentioned:
		add(verdict{State: stateFiltered, Message: "the name is left out of each object that mentions it"})
	default:
		add(verdict{State: stateUnclaimed, Message: "no object asks for the name"})
	}
	return verdicts
}
