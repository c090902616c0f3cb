package endpoint

import "slices"

// Extras are the parts of a [Claim] that most objects do not have. They are kept apart, which nearly
// halves the memory of a claim without them.
type Extras struct {
	// SetIdentifier and Properties are those of the claim's Names.
	SetIdentifier string
	Properties    ProviderSpecific

	// UnknownNames are patterns for the further names that the object may have had from something that
	// is now missing or closed to it, as a route has from its Gateway. Those that it did have count as
	// having lost their address. A pattern is a name, a wildcard for all names below it, or "*" for any.
	UnknownNames []string
	// WhyNoAddress says why some of its names have no targets, and what to do about it. It may be empty.
	WhyNoAddress string
	// Unclear are the names, sorted, at which a part of the object is too wrong to tell which record
	// set it means. The object keeps the records that it has there. See also [AnyName].
	Unclear []string
	// Warnings are the parts that were left out while the rest stands.
	Warnings []Warning

	// RequestedAt changes when someone asks for the object's zones to be checked at once.
	RequestedAt string
}

// Entries of [Extras.Unclear] that stand for many names. The second can be in UnknownNames too.
const (
	AnyName        = ""
	AnyReverseName = "*.arpa"
)

// Warning is a part of an object that was left out of its [Claim].
type Warning struct {
	// Name is the host as it was written, or empty when the warning is about no single host.
	Name string
	// Message gives the cause and what to do about it.
	Message string
}

// Extras returns the claim's extras. Their lists are shared with the claim.
func (c *Claim) Extras() Extras {
	if c.extras == nil {
		return Extras{}
	}
	return *c.extras
}

// SetExtras replaces the claim's extras. It changes no copy that was made of the claim.
func (c *Claim) SetExtras(extras Extras) {
	c.extras = nil
	if !extras.equal(Extras{}) {
		c.extras = new(extras)
	}
}

// HideNames reports whether the object may want names that its claim does not list.
func (e Extras) HideNames() bool { return len(e.Unclear) > 0 || len(e.UnknownNames) > 0 }

func (e Extras) equal(other Extras) bool {
	sameSettings := e.SetIdentifier == other.SetIdentifier && slices.Equal(e.Properties, other.Properties)
	sameLosses := e.WhyNoAddress == other.WhyNoAddress && slices.Equal(e.UnknownNames, other.UnknownNames)
	sameProblems := slices.Equal(e.Unclear, other.Unclear) && slices.Equal(e.Warnings, other.Warnings)
	return sameSettings && sameLosses && sameProblems && e.RequestedAt == other.RequestedAt
}

func (e Extras) clone() Extras {
	e.Properties = slices.Clone(e.Properties)
	e.UnknownNames = slices.Clone(e.UnknownNames)
	e.Unclear = slices.Clone(e.Unclear)
	e.Warnings = slices.Clone(e.Warnings)
	return e
}
