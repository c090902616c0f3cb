package providertest

import (
	"context"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// checkOtherWriter shows that a listing is fresh, which is all that guards a zone without conditions.
func checkOtherWriter(c *trial) {
	name := c.name("www")
	c.publish(name, a("192.0.2.1"))
	c.asOther().publish(name, a("192.0.2.2"))
	c.refresh()
	c.settled(name, a("192.0.2.2"))
	c.publish(name, a("192.0.2.3"))
}

func checkStaleWrites(c *trial) {
	one := func(sets ...endpoint.Record) []endpoint.Record { return sets }
	first, second := withTTL(600, txt("first")), withTTL(600, txt("second"))
	for _, race := range []struct {
		name               string
		read, theirs, ours []endpoint.Record
	}{
		{"CreateOfCreated", nil, one(txt("theirs")), one(first)},
		{"UpdateOfUpdated", one(first), one(txt("theirs")), one(second)},
		{"UpdateOfExtended", one(first), one(txt("first", "theirs")), one(second)},
		{"UpdateOfDeleted", one(first), nil, one(second)},
		{"DeleteOfUpdated", one(first), one(txt("theirs")), nil},
		{"Addresses", one(a("192.0.2.1")), one(a("192.0.2.1", "192.0.2.2")), one(a("192.0.2.3"))},
	} {
		c.run(race.name, func(c *trial) {
			name := c.name("www")
			c.publish(name, race.read...)
			stale := c.plan(name, race.ours...)
			c.expectConflict(stale, func(other *trial) { other.publish(name, race.theirs...) })
			c.publish(name, race.ours...)
		})
	}
}

func checkStaleOwnership(c *trial) {
	name := c.name("www")
	c.publish(name, a("192.0.2.1"))
	c.expectConflict(c.plan(name, a("192.0.2.2")), func(other *trial) {
		other.publish(c.ownershipName(name, endpoint.RecordTypeA), ownershipTXT("another"))
	})
}

// expectConflict lets the other client interfere, and checks that the stale change then does nothing.
func (c *trial) expectConflict(stale endpoint.Change, interfere func(other *trial)) {
	c.Helper()
	batch := []endpoint.Change{stale}
	if c.info.Atomic {
		batch = []endpoint.Change{c.plan(c.name("before"), a("192.0.2.9")), stale}
	}
	other := c.asOther()
	interfere(other)
	err := c.try(batch...)
	if kind, _ := provider.Classify(err); kind != provider.FailureConflict {
		c.Fatalf("a stale write must fail with a conflict, but the result was %s: %v", kind, err)
	}
	c.mirror = other.mirror
	c.verify()
}

// checkTakenName races a CNAME against an address. A zone need not see the clash, but it must not
// report success for a record that it skipped, nor keep the ownership record of one that it refused.
func checkTakenName(c *trial) {
	for _, race := range [][2]endpoint.Record{
		{cname("lb.example.net"), a("192.0.2.1")},
		{a("192.0.2.1"), cname("lb.example.net")},
	} {
		c.run(race[0].Type, func(c *trial) {
			name := c.name("www")
			ours := c.plan(name, race[0])
			other := c.asOther()
			other.publish(name, race[1])
			c.mirror = other.mirror
			if err := c.try(ours); err != nil {
				if kind, _ := provider.Classify(err); kind != provider.FailureConflict {
					c.expectRefusal(err)
				}
			}
			c.verify()
		})
	}
}

func checkRefused(c *trial) {
	bad := a("999.0.2.1")
	if c.cfg.Refused != nil {
		bad = c.cfg.Refused(c.name("bad"))
	}
	before, after := c.plan(c.name("before"), a("192.0.2.1")), c.plan(c.name("after"), a("192.0.2.2"))
	c.expectRefusal(c.try(before, c.plan(c.name("bad"), bad), after))
	if c.info.Atomic {
		c.verify()
	}

	// Once the batch is split, the rest goes through and the culprit fails alone.
	c.refresh()
	c.publish(c.name("before"), a("192.0.2.1"))
	c.publish(c.name("after"), a("192.0.2.2"))
	c.expectRefusal(c.try(c.plan(c.name("bad"), bad)))
	c.verify()
}

// expectRefusal admits an error without a kind only from a zone that promises nothing, such as a plugin.
func (c *trial) expectRefusal(err error) {
	c.Helper()
	kind, _ := provider.Classify(err)
	switch {
	case err == nil:
		c.Fatal("Apply took a set that should be refused; see Config.Refused")
	case kind == provider.FailureRejected:
	case kind != provider.FailureUnknown || c.info.Atomic || c.info.Conditional:
		c.Fatalf("a refusal must be classified as rejected, not %s: %v", kind, err)
	}
}

func checkCancelled(c *trial) {
	change := c.plan(c.name("www"), a("192.0.2.1"))
	ctx, cancel := context.WithCancel(c.ctx)
	cancel()
	if _, err := c.zone.List(ctx, func(endpoint.Record) {}); err == nil {
		c.Error("List succeeded although its context had ended")
	}
	if err := c.zone.Apply(ctx, []endpoint.Change{change}); err == nil {
		c.Error("Apply succeeded although its context had ended")
	}
	c.verify()
}

// checkNothingShared scribbles on what the zone was given and on what it returned.
func checkNothingShared(c *trial) {
	name := c.name("www")
	change := c.plan(name, a("192.0.2.1"))
	c.write(change)
	for _, edit := range change.Edits {
		edit.New.Values[0] = "scribble"
	}
	for _, set := range c.mirror {
		set.Values[0] = "scribble"
	}
	c.refresh()
	c.settled(name, a("192.0.2.1"))
}
