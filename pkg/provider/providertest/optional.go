package providertest

import (
	"maps"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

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
