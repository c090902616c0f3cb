package source

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// maxCauses bounds what [Reading.WhyNoAddress] puts into one Event.
const maxCauses = 3

// WantUnknown says that whichever names the object had within a pattern have lost their address, and
// asks for no others. The pattern is a canonical name, which may be a wildcard, or "*" for any name.
func (r *Reading) WantUnknown(pattern string) {
	r.extras.UnknownNames = append(r.extras.UnknownNames, pattern)
}

// WhyNoAddress gives a cause of hosts without an address. The object's author reads it in an Event,
// unless every host gets an address in some other way.
func (r *Reading) WhyNoAddress(cause string) {
	if len(r.causes) < maxCauses && !slices.Contains(r.causes, cause) {
		r.causes = append(r.causes, cause)
	}
}

// DeadEnd adds a step that leads to no address: to the trace, and as a cause for [Reading.WhyNoAddress].
func (r *Reading) DeadEnd(to, why string) {
	r.Link(to, why)
	r.WhyNoAddress(to + ": " + why)
}

// whyNoAddress returns the causes if the claim, once it is laid out, has a name without an address.
func (r *Reading) whyNoAddress() string {
	claim := r.claim
	isEmpty := func(record endpoint.ClaimedRecord) bool { return len(record.Values) == 0 }
	if len(claim.Targets) == 0 || len(r.extras.UnknownNames) > 0 || slices.ContainsFunc(claim.Records, isEmpty) {
		return strings.Join(r.causes, "; ")
	}
	return ""
}
