package endpoint

import "slices"

// Gaps are what a [Claim] is missing, because a part of its object is wrong or leads nowhere.
type Gaps struct {
	// Unclear are the names, sorted, at which a part of the object is too wrong to tell which record
	// set it means. The object keeps the records that it has there. See also [AnyName].
	Unclear []string
	// UnknownNames are patterns for the further names that the object may have had from something that
	// is now missing or closed to it, as a route has from its Gateway. Those that it did have count as
	// having lost their address. A pattern is a name, a wildcard for all names below it, or "*" for any.
	UnknownNames []string
	// WhyNoAddress says why some of its names have no targets, and what to do about it. It may be empty.
	WhyNoAddress string
}

// Entries of [Gaps.Unclear] that stand for many names. The second can be in UnknownNames too.
const (
	AnyName        = ""
	AnyReverseName = "*.arpa"
)

// Gaps returns the claim's gaps. Most claims have none.
func (c *Claim) Gaps() Gaps {
	if c.gaps == nil {
		return Gaps{}
	}
	return *c.gaps
}

// SetGaps replaces the claim's gaps.
func (c *Claim) SetGaps(gaps Gaps) {
	c.gaps = nil
	if !gaps.equal(Gaps{}) {
		c.gaps = new(gaps)
	}
}

// HideNames reports whether the object may want names that its claim does not list.
func (g Gaps) HideNames() bool { return len(g.Unclear) > 0 || len(g.UnknownNames) > 0 }

func (g Gaps) equal(other Gaps) bool {
	return slices.Equal(g.Unclear, other.Unclear) && slices.Equal(g.UnknownNames, other.UnknownNames) && g.WhyNoAddress == other.WhyNoAddress
}

func (g Gaps) clone() Gaps {
	g.Unclear = slices.Clone(g.Unclear)
	g.UnknownNames = slices.Clone(g.UnknownNames)
	return g
}
