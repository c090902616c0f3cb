package providertest

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// patience bounds a wait for something that is to happen eventually.
	patience = time.Minute
	// caseTimeout gives every call a deadline, as the controller does.
	caseTimeout = 5 * time.Minute
)

// suite is what all the cases share.
type suite struct {
	cfg         Config
	client      provider.Provider
	zone, other provider.Zone
	info        provider.ZoneInfo
	domain      string
}

func newSuite(t *testing.T, cfg Config) *suite {
	t.Helper()
	s := &suite{cfg: cfg, client: cfg.Open(t)}
	s.zone, s.other = findZone(t, s.client, cfg.Zone), findZone(t, cfg.Open(t), cfg.Zone)
	s.info = s.zone.Info()
	s.domain = cmp.Or(cfg.Domain, s.info.Name)
	if s.domain == "" {
		t.Fatal("the zone has no apex, so Config.Domain is needed")
	}
	return s
}

func findZone(t *testing.T, client provider.Provider, wanted string) provider.Zone {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), caseTimeout)
	defer cancel()
	zones, err := client.Zones(ctx)
	if err != nil {
		t.Fatalf("Zones: %v", err)
	}
	for _, zone := range zones {
		if info := zone.Info(); wanted == "" || info.ID == wanted || info.Name == wanted {
			return zone
		}
	}
	t.Fatalf("none of the %d zones is %q", len(zones), wanted)
	return nil
}

// sets are record sets by their identity.
type sets map[endpoint.Key]endpoint.Record

// trial is one case, with a subdomain of its own.
type trial struct {
	*testing.T
	*suite
	ctx context.Context
	// base is the subdomain, and apex says that the case also uses the addresses at the apex.
	base string
	apex bool
	// mirror is what the first client believes of these names.
	mirror sets
}

func (s *suite) newTrial(t *testing.T) *trial { return s.newTrialIn(t, s.domain) }

func (s *suite) newTrialIn(t *testing.T, domain string) *trial {
	// The context outlives t's own, which ends before the cleanup.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), caseTimeout)
	base := "t" + strings.ToLower(rand.Text()[:8]) + "." + domain
	c := &trial{T: t, suite: s, ctx: ctx, base: base, mirror: sets{}}
	t.Cleanup(func() {
		defer cancel()
		c.clear()
	})
	return c
}

// run runs part of a case as a trial of its own.
func (c *trial) run(name string, part func(*trial)) {
	c.Run(name, func(t *testing.T) { part(c.newTrial(t)) })
}

// asOther returns the same trial as the second client sees it now.
func (c *trial) asOther() *trial {
	swapped, other := *c.suite, *c
	swapped.zone, swapped.other = c.other, c.zone
	other.suite = &swapped
	other.refresh()
	return &other
}

func (c *trial) name(label string) string { return label + "." + c.base }

func (c *trial) covers(set *endpoint.Record) bool {
	return endpoint.InDomain(set.Name, c.base) || c.apex && set.Name == c.domain && set.Type == endpoint.RecordTypeA
}

// list returns the trial's own sets, having checked the form of the whole listing.
func (c *trial) list() (sets, string) {
	c.Helper()
	found, seen := sets{}, map[endpoint.Key]bool{}
	cursor, err := c.zone.List(c.ctx, func(set endpoint.Record) {
		if seen[set.Key()] {
			c.Errorf("List gave a set twice: %s", &set)
		}
		seen[set.Key()] = true
		if flaw := c.flaw(&set); flaw != "" {
			c.Errorf("List gave %s: %s", &set, flaw)
		}
		if c.covers(&set) {
			found[set.Key()] = set
		}
	})
	if err != nil {
		c.Fatalf("List: %v", err)
	}
	if _, tracker := c.zone.(provider.Tracker); tracker != (cursor != "") {
		c.Errorf("List gave the cursor %q, but a zone gives one exactly if it is a Tracker", cursor)
	}
	return found, cursor
}

// flaw says how a set departs from the form that [endpoint.Record] prescribes.
func (c *trial) flaw(set *endpoint.Record) string {
	byName := func(a, b endpoint.ProviderSpecificProperty) int { return cmp.Compare(a.Name, b.Name) }
	switch {
	case set.Name != endpoint.FoldName(set.Name):
		return "the name is not in lower case without a final dot"
	case !endpoint.InDomain(set.Name, c.info.Name):
		return "the name is outside the zone"
	case set.Type == "" || set.Type != strings.ToUpper(set.Type):
		return "the type is not in upper case"
	case !slices.IsSorted(set.Values) || len(slices.Compact(slices.Clone(set.Values))) != len(set.Values):
		return "the values are not sorted and distinct"
	case !slices.IsSortedFunc(set.Properties, byName):
		return "the properties are not sorted"
	}
	return ""
}

func (c *trial) refresh() {
	c.Helper()
	c.mirror, _ = c.list()
}

// verify checks that a listing shows what the mirror holds, and takes the listing as the mirror.
// A conditional zone is written to without being read again, so there the two must agree exactly.
func (c *trial) verify() {
	c.Helper()
	expected := c.mirror
	c.refresh()
	same := satisfies
	if c.info.Conditional {
		same = identical
	}
	c.compare("List", c.mirror, expected, same)
}

// clear deletes whatever the trial left behind.
func (c *trial) clear() {
	c.refresh()
	var changes []endpoint.Change
	for _, set := range c.mirror {
		changes = append(changes, endpoint.Change{Name: set.Name, Owner: owner, Edits: []endpoint.Edit{{Old: &set}}})
	}
	if len(changes) > 0 {
		c.write(changes...)
	}
}

func (c *trial) eventually(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("timed out after %s waiting until %s", patience, what)
		}
	}
}

// served waits until the DNS server answers for name with these values.
func (c *trial) served(name, recordType string, values ...string) {
	c.Helper()
	if c.cfg.Lookup != nil {
		c.eventually("the server answers "+name+" with "+strings.Join(values, ","), func() bool {
			return slices.Equal(slices.Sorted(slices.Values(c.cfg.Lookup(name, recordType))), values)
		})
	}
}
