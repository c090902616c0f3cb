package providertest

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// follower keeps a copy of a trial's sets by a Tracker's deltas.
type follower struct {
	*trial
	copied sets
	cursor string
}

// advance applies one delta, and reports whether it held any news.
func (f *follower) advance() bool {
	f.Helper()
	delta, err := f.zone.(provider.Tracker).Since(f.ctx, f.cursor)
	if err != nil {
		f.Fatalf("Since: %v", err)
	}
	if delta.Relist {
		f.copied, f.cursor = f.list()
		return true
	}
	f.cursor = delta.Cursor
	if f.cursor == "" {
		f.Fatal("Since gave no cursor")
	}
	for _, step := range delta.Steps {
		if f.covers(&step.Record) {
			f.copied.step(step)
		}
	}
	for _, name := range delta.Reread {
		maps.DeleteFunc(f.copied, func(key endpoint.Key, _ endpoint.Record) bool { return key.Name == name })
		for key, set := range f.read(name, "") {
			if f.covers(&set) {
				f.copied[key] = set
			}
		}
	}
	return len(delta.Steps)+len(delta.Reread) > 0
}

func (s sets) step(step provider.Step) {
	key := step.Record.Key()
	set := s[key]
	values := slices.DeleteFunc(slices.Clone(set.Values), func(v string) bool { return slices.Contains(step.Record.Values, v) })
	if !step.Removed {
		set, values = step.Record, append(values, step.Record.Values...)
	}
	slices.Sort(values)
	set.Values = values
	if len(values) == 0 {
		delete(s, key)
	} else {
		s[key] = set
	}
}

func (f *follower) catchUp() {
	f.Helper()
	f.refresh()
	f.eventually("the deltas add up to the listing", func() bool {
		f.advance()
		return maps.EqualFunc(f.copied, f.mirror, func(a, b endpoint.Record) bool { return identical(&a, &b) })
	})
}

func checkTracker(c *trial) {
	f := &follower{trial: c}
	f.copied, f.cursor = c.list()
	name := c.name("www")

	c.publish(name, a("192.0.2.1", "192.0.2.2"))
	f.catchUp()

	other := c.asOther()
	other.publish(name, withTTL(600, a("192.0.2.2", "192.0.2.3")))
	other.publish(c.name("*"), cname("lb.example.net"))
	other.publish(c.name("brief"), txt("brief"))
	other.publish(c.name("brief"))
	f.catchUp()

	other.publish(name, withTTL(900, a("192.0.2.2", "192.0.2.3")))
	f.catchUp()

	other.publish(name)
	f.catchUp()
	c.eventually("Since has no news of a zone at rest", func() bool { return !f.advance() })
}

func checkWatcher(c *trial) {
	f := &follower{trial: c}
	f.copied, f.cursor = c.list()
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	var told, ended atomic.Bool
	go func() {
		c.zone.(provider.Watcher).Watch(ctx, func() { told.Store(true) })
		ended.Store(true)
	}()

	for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
		name := c.name("www")
		c.asOther().publish(name, a(address))
		c.eventually("Watch has led to the other writer's change", func() bool {
			if told.Swap(false) {
				f.advance()
			}
			return slices.Equal(f.copied[endpoint.Key{Name: name, Type: endpoint.RecordTypeA}].Values, []string{address})
		})
	}
	if ended.Load() {
		c.Fatal("Watch returned before its context ended")
	}
	cancel()
	c.eventually("Watch returns", ended.Load)
}

func (c *trial) read(name, recordType string) sets {
	c.Helper()
	reader, ok := c.zone.(provider.NameReader)
	if !ok {
		c.Fatal("only a NameReader may give names to read again")
	}
	records, err := reader.Read(c.ctx, name, recordType)
	if err != nil {
		c.Fatalf("Read of %s: %v", name, err)
	}
	found := sets{}
	for _, set := range records {
		found[set.Key()] = set
	}
	if len(found) != len(records) {
		c.Fatalf("Read of %s gave a set twice: %v", name, records)
	}
	return found
}

func checkNameReader(c *trial) {
	other := c.asOther()
	other.write(
		other.plan(c.name("www"), a("192.0.2.1", "192.0.2.2"), aaaa("2001:db8::1"), txt("note")),
		other.plan(c.name("eu.www"), a("192.0.2.3")),
		other.plan(c.name("www2"), cname("lb.example.net")),
		other.plan(c.name("*.apps"), a("192.0.2.4")),
	)
	c.refresh()
	for _, label := range []string{"www", "a-www", "www2", "*.apps", "covered.apps", "apps", "absent"} {
		for _, recordType := range []string{"", endpoint.RecordTypeA, endpoint.RecordTypeCNAME, endpoint.RecordTypeTXT} {
			name, expected := c.name(label), maps.Clone(c.mirror)
			maps.DeleteFunc(expected, func(key endpoint.Key, _ endpoint.Record) bool {
				return key.Name != name || recordType != "" && key.Type != recordType
			})
			c.compare("Read of "+name+" "+recordType, c.read(name, recordType), expected, identical)
		}
	}
}

func checkTypeReader(c *trial) {
	if _, ok := c.zone.(provider.NameReader); !ok {
		c.Fatal("a TypeReader must be a NameReader")
	}
	name := c.name("www")
	c.asOther().publish(name, a("192.0.2.1"), aaaa("2001:db8::1"), txt("note"))
	c.refresh()
	asked := []string{endpoint.RecordTypeA, endpoint.RecordTypeCNAME, endpoint.RecordTypeDNAME, endpoint.RecordTypeTXT}
	records, err := c.zone.(provider.TypeReader).ReadTypes(c.ctx, name, asked)
	if err != nil {
		c.Fatalf("ReadTypes of %s: %v", name, err)
	}
	found := sets{}
	for _, set := range records {
		found[set.Key()] = set
	}
	expected := maps.Clone(c.mirror)
	maps.DeleteFunc(expected, func(key endpoint.Key, _ endpoint.Record) bool {
		return key.Name != name || !slices.Contains(asked, key.Type)
	})
	c.compare("ReadTypes of "+name, found, expected, identical)

	alias := &endpoint.Record{Name: name, Type: endpoint.RecordTypeCNAME, TTL: c.info.DefaultTTL, Values: []string{"lb.example.net"}}
	err = c.zone.Apply(c.ctx, []endpoint.Change{{Name: name, Edits: []endpoint.Edit{{New: alias}}}})
	if kind, _ := provider.Classify(err); kind != provider.FailureConflict {
		c.Errorf("a CNAME beside other records must fail with a conflict, and gave: %v", err)
	}
}

func checkNormalizer(c *trial) {
	const foreignProperty = "providertest/foreign"
	name := c.name("www")
	foreign := a("192.0.2.1")
	foreign.Properties = foreign.Properties.With(foreignProperty, "true")
	for _, wanted := range append([]endpoint.Record{foreign, aaaa("2001:db8::1"), cname("lb.example.net")}, c.cfg.Samples...) {
		for _, set := range c.normalize(name, []endpoint.Record{wanted}) {
			_, keptForeign := set.Properties.Get(foreignProperty)
			switch flaw := c.flaw(&set); {
			case flaw != "":
				c.Errorf("Normalize gave %s: %s", &set, flaw)
			case set.Name != name || set.SetIdentifier != wanted.SetIdentifier:
				c.Errorf("Normalize changed a name or an identifier: %s", &set)
			case wanted.TTL == 0 && set.TTL != 0 && len(wanted.Properties) == 0:
				c.Errorf("Normalize filled in a TTL: %s", &set)
			case keptForeign:
				c.Errorf("Normalize kept a foreign property: %s", &set)
			}
		}
	}
	c.publish(name, foreign)
}
