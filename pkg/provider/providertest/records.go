package providertest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const defaultMany = 320

func checkInfo(c *trial) {
	zones, err := c.client.Zones(c.ctx)
	if err != nil {
		c.Fatalf("Zones: %v", err)
	}
	seen := map[string]bool{}
	for _, zone := range zones {
		info := zone.Info()
		if info.ID == "" || seen[info.ID] {
			c.Errorf("the ID %q of zone %q is empty or not unique", info.ID, info.Name)
		}
		seen[info.ID] = true
		if info.Name != endpoint.FoldName(info.Name) {
			c.Errorf("the apex %q is not canonical", info.Name)
		}
		for _, limit := range info.Limits {
			if limit.Max <= 0 || limit.Cost == nil {
				c.Errorf("zone %s has a limit without a positive Max and a Cost", info.ID)
			}
		}
	}
	if !seen[c.info.ID] || c.other.Info().ID != c.info.ID {
		c.Errorf("the ID %q is not stable", c.info.ID)
	}
	if !c.info.Filter.Match(c.base) {
		c.Errorf("the zone's filter does not admit %s", c.base)
	}
	_, tracker := c.zone.(provider.Tracker)
	if _, watcher := c.zone.(provider.Watcher); watcher && !tracker {
		c.Error("a Watcher must be a Tracker")
	}
}

func checkRoundTrips(c *trial) {
	for _, states := range [][]endpoint.Record{
		{a("192.0.2.1"), a("192.0.2.1", "192.0.2.10", "192.0.2.2"), a("192.0.2.2", "198.51.100.1")},
		{aaaa("2001:db8::1"), aaaa("2001:db8::1", "2001:db8:0:1::a"), aaaa("2001:db8::2")},
		{cname("one.example.net"), cname("two.example.net")},
		{txt("one"), txt("one", "two"), txt("two", "three")},
	} {
		if states[0].Type == endpoint.RecordTypeTXT && c.cfg.NoTXT {
			continue
		}
		c.run(states[0].Type, func(c *trial) {
			name := c.name("www")
			for _, state := range states {
				c.publish(name, withTTL(600, state))
				if state.Type == endpoint.RecordTypeA || state.Type == endpoint.RecordTypeAAAA {
					c.served(name, state.Type, state.Values...)
				}
			}
			c.publish(name, withTTL(900, states[len(states)-1]))
			c.publish(name)
		})
	}
	c.run("DualStack", func(c *trial) {
		name := c.name("www")
		c.publish(name, a("192.0.2.1"), aaaa("2001:db8::1"), txt("v=spf1 -all"))
		c.publish(name, aaaa("2001:db8::2"), txt("v=spf1 -all"))
	})
	c.run("ParentAndChild", func(c *trial) {
		c.publish(c.name("www"), a("192.0.2.1"))
		c.publish(c.name("eu.www"), a("192.0.2.2"))
		c.publish(c.name("www2"), a("192.0.2.3"))
		c.publish(c.name("www"))
	})
}

func checkDefaultTTL(c *trial) {
	name := c.name("www")
	c.publish(name, a("192.0.2.1"))
	stored := c.mirror[endpoint.Key{Name: name, Type: endpoint.RecordTypeA}]
	if c.info.DefaultTTL != 0 && stored.TTL != c.info.DefaultTTL {
		c.Errorf("a set with the default TTL of %d is stored as %s", c.info.DefaultTTL, &stored)
	}
	c.publish(name, a("192.0.2.2"))
}

func checkWildcard(c *trial) {
	name := c.name("*.apps")
	c.publish(name, a("192.0.2.1"))
	c.publish(name, a("192.0.2.2"))
	c.publish(name, cname("lb.example.net"))
	c.publish(name)

	// The usual ownership name of a wildcard may be refused, since there is a fallback, but not mangled.
	err := c.try(c.plan(c.name("a-*.apps"), ownershipTXT(owner)))
	if err != nil {
		c.expectRefusal(err)
	}
	c.verify()
}

func checkLongName(c *trial) {
	// The longest label comes first, and three shorter ones fill the name up.
	name := strings.Repeat("x", endpoint.MaxLabelLength) + "."
	for labels := 3; labels > 0; labels-- {
		if size := (endpoint.MaxNameLength-len(name+c.base))/labels - 1; size > 0 {
			name += strings.Repeat("y", size) + "."
		}
	}
	name += c.base
	c.publish(name, a("192.0.2.1"))
	c.served(name, endpoint.RecordTypeA, "192.0.2.1")
}

func checkApex(c *trial) {
	c.apex = true
	c.refresh()
	if len(c.mirror) > 0 {
		c.apex = false
		c.Skip("the apex has an address, which is left alone")
	}
	c.publish(c.domain, a("192.0.2.1"))
	c.publish(c.domain, a("192.0.2.2"))
	c.publish(c.domain)
}

func checkTXT(c *trial) {
	for _, sample := range []struct{ name, text string }{
		{"Full", strings.Repeat("x", 255)},
		{"Long", strings.Repeat("0123456789", 70)},
		{"Punctuation", `Mixed Case; a=b,c/d+e "quoted" back\slash`},
	} {
		c.run(sample.name, func(c *trial) {
			name := c.name("_note")
			c.publish(name, txt(sample.text))

			// A value of someone else's goes back exactly as it was read.
			kept := c.mirror[endpoint.Key{Name: name, Type: endpoint.RecordTypeTXT}].Values[0]
			c.publish(name, set(endpoint.RecordTypeTXT, kept, endpoint.QuoteTXT("second")))
			c.publish(name, set(endpoint.RecordTypeTXT, kept))
			c.publish(name)
		})
	}
}

func checkTypeChange(c *trial) {
	name := c.name("www")
	c.publish(name, a("192.0.2.1"))
	c.publish(name, cname("lb.example.net"))
	c.publish(name, a("192.0.2.2"), aaaa("2001:db8::2"))
	c.served(name, endpoint.RecordTypeA, "192.0.2.2")
	c.publish(name, cname("lb.example.net"))
}

func checkSamples(c *trial) {
	for i, sample := range c.cfg.Samples {
		c.run(strconv.Itoa(i), func(c *trial) {
			name := c.name("www")
			c.publish(name, sample)
			c.publish(name, a("192.0.2.99"))
			c.publish(name, sample)
			c.publish(name)
		})
	}
}

func checkSetIdentifiers(c *trial) {
	identified := func(identifier, address string) endpoint.Record {
		set := a(address)
		set.SetIdentifier, set.Properties = identifier, slices.Clone(c.cfg.SetProperties)
		return set
	}
	name := c.name("www")
	c.publish(name, identified("blue", "192.0.2.1"), identified("green", "192.0.2.2"))
	for _, identifier := range []string{"blue", "green"} {
		if _, ok := c.mirror[endpoint.Key{Name: name, Type: endpoint.RecordTypeA, SetIdentifier: identifier}]; !ok {
			c.Fatalf("the set %q was not stored under its identifier", identifier)
		}
	}
	c.publish(name, identified("blue", "192.0.2.3"), identified("green", "192.0.2.2"))
	c.publish(name, identified("green", "192.0.2.2"))
}

func checkLooseCNAME(c *trial) {
	name := c.name("www")
	c.publish(name, txt("beside"))
	c.publish(name, txt("beside"), cname("lb.example.net"))
	c.publish(name, cname("lb.example.net"))
}

func checkPaging(c *trial) {
	many := cmp.Or(c.cfg.Many, defaultMany)
	host := func(i int) string { return c.name(fmt.Sprintf("host-%d", i)) }
	for _, network := range []string{"192.0.2.", "198.51.100."} {
		address := func(i int) endpoint.Record { return a(network + strconv.Itoa(1+i%250)) }
		changes := make([]endpoint.Change, many)
		for i := range changes {
			changes[i] = c.plan(host(i), address(i))
		}
		c.write(changes...)
		c.settled(host(0), address(0))
		c.settled(host(many-1), address(many-1))
	}
}
