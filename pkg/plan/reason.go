package plan

import "fmt"

// Reason is the kind of a [Problem], in a form fit for a Kubernetes Event or a metric label.
type Reason string

// The reasons that planning finds.
const (
	// ReasonNotOwned: the name has a record without an ownership record.
	ReasonNotOwned Reason = "NotOwned"
	// ReasonOtherOwner: the name has an ownership record of another owner.
	ReasonOtherOwner Reason = "OtherOwner"
	// ReasonOtherKind: the name is ours, for a kind of object that is not watched.
	ReasonOtherKind Reason = "OtherKind"
	// ReasonNameTaken: another object holds the name, with other targets.
	ReasonNameTaken Reason = "NameTaken"
	// ReasonCNAMEConflict: a CNAME or a delegation would share its name with other data.
	ReasonCNAMEConflict Reason = "CNAMEConflict"
	// ReasonDelegated: other servers answer for the name.
	ReasonDelegated Reason = "Delegated"
	// ReasonInvalidName: the name cannot be published as it is.
	ReasonInvalidName Reason = "InvalidName"
	// ReasonNoAddress: the object has no targets.
	ReasonNoAddress Reason = "NoAddress"
	// ReasonUnmanagedType: the object's targets need a record type that may not be written.
	ReasonUnmanagedType Reason = "UnmanagedType"
	// ReasonDeclined: the provider left the name out when it was asked how it would store it.
	ReasonDeclined Reason = "Declined"
	// ReasonUnsupportedType: the zone cannot carry the record type.
	ReasonUnsupportedType Reason = "UnsupportedType"
	// ReasonNotPermitted: the object may not claim the name, or may not publish such a record there.
	ReasonNotPermitted Reason = "NotPermitted"
	// ReasonPolicy: the policy forbids the write.
	ReasonPolicy Reason = "Policy"
	// ReasonSharedOwner: the record may belong to another cluster with the same owner ID.
	ReasonSharedOwner Reason = "SharedOwner"
	// ReasonStray: an ownership record has no record behind it, and cannot safely be removed.
	ReasonStray Reason = "Stray"
)

// Problem is the reason why one name is not as one object wants it.
type Problem struct {
	Reason Reason `json:"reason"`
	// Resource is the object concerned, which may no longer exist.
	Resource string `json:"resource,omitempty"`
	// Message gives the cause and what to do about it. The object's owner reads it in an Event, so
	// it holds no text of a provider and no value of someone else's record.
	Message string `json:"message"`
	// Detail is what only the operator may read, such as the provider's own error. It may be empty.
	Detail string `json:"detail,omitempty"`
	// Owner is the other owner, for ReasonOtherOwner.
	Owner string `json:"owner,omitempty"`
	// Expected is set for a problem that is normal and needs no warning, such as a new object without an address.
	Expected bool `json:"expected,omitempty"`
	// Unclaimed is set for a record that stays though no object wants it, so there is nobody to tell.
	Unclaimed bool `json:"unclaimed,omitempty"`
}

// Text returns the message together with its detail, for the log and the command line.
func (p Problem) Text() string {
	if p.Detail == "" {
		return p.Message
	}
	return p.Message + ": " + p.Detail
}

func problemf(reason Reason, format string, args ...any) Problem {
	return Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// report gives one object a problem.
func (d *Draft) report(resource string, problem Problem) {
	problem.Resource = resource
	d.result.Problems = append(d.result.Problems, problem)
}

// reportToAll gives the problem to every object whose values the unit would have published.
func (d *Draft) reportToAll(u *unitPlan, problem Problem) {
	for i := range u.contenders {
		if c := &u.contenders[i]; c.role == roleAsks {
			d.report(c.Resource, problem)
		}
	}
}

// reportUnclaimed says why a record that was made for resource stays, though nobody wants it.
func (d *Draft) reportUnclaimed(resource string, problem Problem) {
	problem.Expected = true
	problem.Unclaimed = true
	d.report(resource, problem)
}
