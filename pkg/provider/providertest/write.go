package providertest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// On whose behalf the suite writes.
const (
	owner    = "providertest"
	resource = "ingress/default/providertest"
)

func set(recordType string, values ...string) endpoint.Record {
	return endpoint.Record{Type: recordType, Values: slices.Sorted(slices.Values(values))}
}

func a(values ...string) endpoint.Record    { return set(endpoint.RecordTypeA, values...) }
func aaaa(values ...string) endpoint.Record { return set(endpoint.RecordTypeAAAA, values...) }
func cname(target string) endpoint.Record   { return set(endpoint.RecordTypeCNAME, target) }

func txt(texts ...string) endpoint.Record {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = endpoint.QuoteTXT(text)
	}
	return set(endpoint.RecordTypeTXT, values...)
}

func withTTL(ttl endpoint.TTL, set endpoint.Record) endpoint.Record {
	set.TTL = ttl
	return set
}

func ownershipTXT(owner string) endpoint.Record {
	return txt("heritage=external-dns,external-dns/owner=" + owner + ",external-dns/resource=" + resource)
}

// ownershipName is the usual typed name where that can serve, and one with an underscore elsewhere.
func (c *trial) ownershipName(name, recordType string) string {
	prefix := strings.ToLower(recordType) + "-"
	if label, _, _ := strings.Cut(name, "."); name == c.domain || len(prefix+label) > endpoint.MaxLabelLength {
		return c.name("_" + prefix + "owner")
	}
	return prefix + strings.Replace(name, "*", "star", 1)
}

// normalize names the wanted sets and returns them as the zone says that it will store them.
func (c *trial) normalize(name string, wanted []endpoint.Record) []endpoint.Record {
	c.Helper()
	var plain, others []endpoint.Record
	for _, set := range wanted {
		if set.Type == endpoint.RecordTypeTXT && c.cfg.NoTXT {
			continue
		}
		set = *set.Clone()
		set.Name = name
		if set.Type == endpoint.RecordTypeTXT && !c.info.Carries(set.Type) {
			plain = append(plain, set)
		} else {
			others = append(others, set)
		}
	}
	if normalizer, ok := c.zone.(provider.Normalizer); ok && len(others) > 0 {
		var err error
		if others, err = normalizer.Normalize(c.ctx, others); err != nil || len(others) == 0 {
			c.Fatalf("Normalize declined %s: %v", name, err)
		}
	}
	return append(others, plain...)
}

// plan returns the change that takes name from the mirror's state to the wanted sets. Each set but
// a TXT gets an ownership record.
func (c *trial) plan(name string, wanted ...endpoint.Record) endpoint.Change {
	c.Helper()
	change := endpoint.Change{Name: name, Owner: owner, Resource: resource}
	var first, deletions, middle, last []endpoint.Edit
	kept := map[endpoint.Key]bool{}
	for _, set := range c.normalize(name, wanted) {
		kept[set.Key()] = true
		if edit, needed := c.edit(set); needed {
			middle = append(middle, edit)
		}
		if set.Type == endpoint.RecordTypeTXT || c.cfg.NoTXT {
			continue
		}
		ownership := ownershipTXT(owner)
		ownership.Name = c.ownershipName(name, set.Type)
		ownership.SetIdentifier = set.SetIdentifier
		ownership.Properties = slices.Clone(set.Properties)
		if edit, needed := c.edit(ownership); needed {
			edit.Ownership = true
			first = append(first, edit)
		} else {
			change.Unchanged = append(change.Unchanged, *edit.Old)
		}
	}
	for key, old := range c.mirror {
		if key.Name != name || kept[key] {
			continue
		}
		deletions = append(deletions, endpoint.Edit{Old: old.Clone()})
		key.Name, key.Type = c.ownershipName(name, key.Type), endpoint.RecordTypeTXT
		if ownership, ok := c.mirror[key]; ok {
			last = append(last, endpoint.Edit{Old: ownership.Clone(), Ownership: true})
		}
	}
	change.Edits = slices.Concat(first, deletions, middle, last)
	change.Vacant = c.vacant(change.Edits)
	return change
}

// edit returns the edit that leads to wanted, and whether it changes anything.
func (c *trial) edit(wanted endpoint.Record) (edit endpoint.Edit, needed bool) {
	old, exists := c.mirror[wanted.Key()]
	if !exists {
		wanted.TTL = cmp.Or(wanted.TTL, c.info.DefaultTTL)
		return endpoint.Edit{New: &wanted}, true
	}
	wanted.TTL = cmp.Or(wanted.TTL, old.TTL)
	for _, name := range c.info.KeptProperties {
		value, stored := old.Properties.Get(name)
		if _, asked := wanted.Properties.Get(name); stored && !asked {
			wanted.Properties = wanted.Properties.With(name, value)
		}
	}
	return endpoint.Edit{Old: old.Clone(), New: &wanted}, !satisfies(&old, &wanted)
}

func (c *trial) vacant(edits []endpoint.Edit) []string {
	var names []string
	for _, edit := range edits {
		if name := edit.Key().Name; name != c.domain && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for key := range c.mirror {
		names = slices.DeleteFunc(names, func(name string) bool { return name == key.Name })
	}
	return names
}

// publish makes name hold the wanted sets, and checks that a second plan is empty.
func (c *trial) publish(name string, wanted ...endpoint.Record) {
	c.Helper()
	if change := c.plan(name, wanted...); len(change.Edits) > 0 {
		c.write(change)
	}
	c.settled(name, wanted...)
}

func (c *trial) settled(name string, wanted ...endpoint.Record) {
	c.Helper()
	for _, edit := range c.plan(name, wanted...).Edits {
		c.Fatalf("a second plan is not empty: it takes %v to %v", edit.Old, edit.New)
	}
}

// write applies changes that must succeed, and checks a listing afterwards.
func (c *trial) write(changes ...endpoint.Change) {
	c.Helper()
	if err := c.try(changes...); err != nil {
		kind, _ := provider.Classify(err)
		c.Fatalf("Apply failed (%s): %v", kind, err)
	}
	c.verify()
}

// try sends changes as the controller does: whole to an atomic zone, and in steps to any other.
func (c *trial) try(changes ...endpoint.Change) error {
	c.Helper()
	if c.info.Atomic {
		return c.send(changes)
	}
	for i := 0; ; i++ {
		var step []endpoint.Change
		for _, change := range changes {
			if i < len(change.Edits) {
				change.Edits, change.Vacant = change.Edits[i:i+1], nil
				step = append(step, change)
			}
		}
		if err := c.send(step); err != nil || len(step) == 0 {
			return err
		}
	}
}

// send fills each batch as far as the zone's limits allow.
func (c *trial) send(changes []endpoint.Change) error {
	c.Helper()
	for len(changes) > 0 {
		size := c.info.Fit(changes)
		if err := c.apply(changes[:size]); err != nil {
			return err
		}
		changes = changes[size:]
	}
	return nil
}

// apply makes one call, and enters what the zone confirms in the mirror.
func (c *trial) apply(batch []endpoint.Change) error {
	c.Helper()
	olds := sets{}
	for _, change := range batch {
		for _, edit := range change.Edits {
			if edit.Old != nil {
				olds[edit.Key()] = *edit.Old.Clone()
			}
		}
	}
	if err := c.zone.Apply(c.ctx, batch); err != nil {
		return err
	}
	for _, change := range batch {
		for _, edit := range change.Edits {
			if old := olds[edit.Key()]; edit.Old != nil && !identical(edit.Old, &old) {
				c.Errorf("Apply changed the Old of an edit from %s to %s", &old, edit.Old)
			}
			delete(c.mirror, edit.Key())
			if edit.New != nil {
				c.mirror[edit.Key()] = *edit.New.Clone()
			}
		}
	}
	return nil
}
