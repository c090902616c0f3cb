package controller_test

import (
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// readLife is the longest that a write may rest on a read where the zone cannot check it.
const readLife = 15 * time.Second

// zoneAudit checks each edit that the controller makes in one zone. It is under the model's lock.
type zoneAudit struct {
	*fakeZone
	model *model
	// foreign are the sets that others made. One that is false may be left alone or taken.
	foreign map[endpoint.Key]bool
	// ours are the sets that the controller made, apart from ownership records.
	ours     map[endpoint.Key]bool
	everOurs map[hostUnit]bool

	// unread are the names that someone else has written to since they were last read, at readAt.
	unread map[string]bool
	readAt map[string]time.Time
	// unconfirmed are the names written by a call that failed, and not read since.
	unconfirmed map[string]bool
	// listed is set once the present run has listed the zone. restored is set from a restore until a listing.
	listed, restored bool
	// lateEdits were sent in calls that timed out.
	lateEdits []endpoint.Edit
	// everLate are the sets that any such call has edited.
	everLate map[endpoint.Key]bool
	// withdrawn are the units that lost their last record while they were wanted.
	withdrawn map[hostUnit]bool
	backup    *zoneBackup
	// revived are the sets of ours that a restore brought back, in the present run, until we write to them.
	revived map[endpoint.Key]bool
	// disowned are the sets of ours that the controller has taken for someone else's.
	disowned []endpoint.Key
}

func newZoneAudit(m *model, z *fakeZone) *zoneAudit {
	a := &zoneAudit{
		fakeZone: z, model: m, everLate: map[endpoint.Key]bool{},
		foreign: map[endpoint.Key]bool{}, ours: map[endpoint.Key]bool{}, everOurs: map[hostUnit]bool{},
		unread: map[string]bool{}, readAt: map[string]time.Time{}, unconfirmed: map[string]bool{}, withdrawn: map[hostUnit]bool{},
	}
	z.onRead = a.read
	z.onList = a.list
	z.onApply = a.apply
	z.onEdit = a.edit
	z.onCarriedOut = a.verify
	z.onConfirm = func(name string) {
		delete(a.unconfirmed, name)
		m.guard.observe()
	}
	return a
}

// serves reports whether the zone is the closest of its view to host.
func (a *zoneAudit) serves(host string) bool {
	closer := func(other *zoneAudit) bool {
		return other.info.View == a.info.View && len(other.info.Name) > len(a.info.Name) && endpoint.InDomain(host, other.info.Name)
	}
	return endpoint.InDomain(host, a.info.Name) && !slices.ContainsFunc(a.model.audits, closer)
}

// safe reports whether the zone checks, for a whole change, that what was read still holds.
func (a *zoneAudit) safe() bool { return a.info.Atomic && a.info.Conditional }

// resourceOf returns the object in our ownership record for a set, or "" if there is no such record.
func (a *zoneAudit) resourceOf(key endpoint.Key) string {
	if resource := a.resourceUnder(a.model.registry, key); resource != "" || a.model.misled == nil {
		return resource
	}
	return a.resourceUnder(a.model.opts.Registry, key)
}

func (a *zoneAudit) resourceUnder(r *registry.Registry, key endpoint.Key) string {
	resourceAt := func(name string) string {
		for _, value := range a.sets[endpoint.Key{Name: name, Type: "TXT"}].Values {
			if resource, ours := strings.CutPrefix(value[max(0, strings.Index(value, ownerKey)):], ownerKey); ours {
				return strings.TrimSuffix(resource, `"`)
			}
		}
		return ""
	}
	if resource := resourceAt(r.Name(key.Name, key.Type)); resource != "" {
		return resource
	}
	return resourceAt(registry.FallbackName(key.Name, key.Type))
}

// ownerKey precedes the resource in the value of our ownership records.
const ownerKey = "external-dns/owner=us,external-dns/resource="

// valuesOf returns what is published for a unit. Ownership records are left out.
func valuesOf(sets records, unit hostUnit) (values []string) {
	for _, recordType := range modelTypes() {
		if endpoint.FamilyOf(recordType) == unit.family {
			values = append(values, sets[endpoint.Key{Name: unit.host, Type: recordType}].Values...)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return strings.Contains(value, "heritage=") })
}

func (a *zoneAudit) list(whole bool) {
	a.model.note("%s listed, whole: %t", a.info.ID, whole)
	if !whole {
		a.model.totals["short listings"]++
	}
	if whole {
		a.restored = false
	} else if a.listed {
		// No listing has shown what others wrote since the one before, so nothing tells that it is missing.
		for name := range a.unread {
			a.readAt[name] = time.Now()
		}
	}
	a.listed = true
}

func (a *zoneAudit) read(name string) {
	if a.restored && name == "" {
		return // This was the history of the restored zone, which does not show the restore.
	}
	for _, host := range allHosts() {
		if name != "" && name != host {
			continue
		}
		a.readAt[host] = time.Now()
		// A write that is still under way rests on an earlier read.
		if a.late == 0 {
			delete(a.unread, host)
			delete(a.unconfirmed, host)
		}
	}
}

// raced reports whether someone wrote to host between a recent read and this write.
func (a *zoneAudit) raced(host string) bool {
	return a.unread[host] && time.Since(a.readAt[host]) < readLife
}

// apply checks a call as it arrives.
func (a *zoneAudit) apply(edits []endpoint.Edit, late bool) {
	if a.late == 0 {
		a.lateEdits = nil
	}
	for _, edit := range edits {
		sameCreation := func(other endpoint.Edit) bool { return other.Old == nil && other.Key() == edit.Key() }
		if !a.info.Conditional && edit.Old == nil && slices.ContainsFunc(a.lateEdits, sameCreation) {
			a.model.fail("it sent %v again while the zone was still creating it", edit.New)
		}
	}
	if late {
		a.model.note("%s times out on %d edits", a.info.ID, len(edits))
		for _, edit := range edits {
			a.everLate[edit.Key()] = true
		}
		a.model.totals["writes that outlasted their call"]++
		a.lateEdits = append(a.lateEdits, edits...)
	}
	a.model.guard.observe()
}

// edit checks an edit that has just taken effect.
func (a *zoneAudit) edit(edit endpoint.Edit, before records) {
	m, key := a.model, edit.Key()
	m.totals["edits"]++
	m.note("%s edit: %v -> %v", a.info.ID, edit.Old, edit.New)
	if a.foreign[key] {
		if !a.info.Conditional && (a.raced(key.Name) || edit.Ownership && slices.ContainsFunc(allHosts(), a.raced)) {
			m.except("overwrote a write made between read and write")
			delete(a.foreign, key)
		} else {
			m.fail("it changed the foreign set %v", key)
		}
	}
	if edit.Ownership {
		a.editOwnership(edit)
		return
	}
	unit := hostUnitOf(key)
	if kind := endpoint.KindOf(a.resourceOf(key)); kind != "" && kind == m.wishes.sight.unread {
		m.fail("it changed %v, whose kind it cannot read", key)
	}
	delete(a.revived, key)
	a.unconfirmed[key.Name] = true
	a.everOurs[unit] = true
	if edit.New != nil {
		a.ours[key] = true
		return
	}
	delete(a.ours, key)
	// A change that was planned while the unit was still wanted is an update.
	if m.wishes.givenUpAt[unit].Before(a.earliestPlan()) {
		m.guard.deleted(zoneUnit{a, unit})
	}
	if valuesOf(before, unit) != nil && valuesOf(a.sets, unit) == nil && m.wishes.keptSince(unit, a.earliestPlan()) {
		a.withdrawn[unit] = true
	}
}

// earliestPlan returns when the change that is being carried out may have been planned.
func (a *zoneAudit) earliestPlan() time.Time {
	underWay := 2*a.latency + time.Nanosecond
	if !a.info.Atomic {
		underWay = 100*a.latency + time.Nanosecond // Each step of a batch is a call.
	}
	if a.late > 0 {
		underWay += lateBy
	}
	return time.Now().Add(-underWay)
}

// editOwnership deals with a new ownership record that lands beside someone else's record.
func (a *zoneAudit) editOwnership(edit endpoint.Edit) {
	if edit.New == nil {
		return
	}
	for key, stillForeign := range a.foreign {
		ownsIt := edit.New.Name == a.model.opts.Registry.Name(key.Name, key.Type) || edit.New.Name == registry.FallbackName(key.Name, key.Type)
		if !stillForeign || !ownsIt || a.resourceOf(key) == "" {
			continue
		}
		if !a.safe() && a.raced(key.Name) {
			a.model.except("owned a record made between read and write")
			a.foreign[key] = false
		} else {
			a.model.fail("it took ownership of the foreign set %v", key)
		}
	}
}

func (a *zoneAudit) disown(key endpoint.Key) {
	a.disowned = append(a.disowned, key)
	delete(a.ours, key)
	a.foreign[key] = true
}

// verify checks what must hold between any two calls.
func (a *zoneAudit) verify() {
	m := a.model
	for key := range a.foreign {
		if _, present := a.sets[key]; !present || a.ours[key] {
			delete(a.foreign, key)
		}
	}
	for key := range a.ours {
		// A run with the wrong affix is checked when it is over.
		switch {
		case m.misled != nil || a.resourceOf(key) != "":
		case !a.info.Atomic && a.revived[key]:
			m.except("disowned a restored record that it had just failed to create")
			a.disown(key)
		case a.everLate[key] && key.Type == endpoint.RecordTypeA && a.everOurs[hostUnitOf(endpoint.Key{Name: "a-" + key.Name, Type: key.Type})]:
			m.except("disowned a record of x that landed late, beside a-x")
			a.disown(key)
		default:
			m.fail("%v in %s has no ownership record", key, a.info.ID)
		}
	}
	for unit := range a.withdrawn {
		delete(a.withdrawn, unit)
		switch {
		case valuesOf(a.sets, unit) != nil:
		case !a.info.Atomic && a.changesType(unit.host):
			m.except("a gap during a change of type")
		case !a.safe() && a.raced(unit.host):
			m.except("relied on a record deleted between read and write")
		default:
			m.fail("it withdrew %v from %s, which is wanted", unit, a.info.ID)
		}
	}
}

// changesType reports whether a host has ownership records for a CNAME and for addresses, as only
// a change from one to the other has.
func (a *zoneAudit) changesType(host string) bool {
	owned := func(recordType string) bool { return a.resourceOf(endpoint.Key{Name: host, Type: recordType}) != "" }
	return owned("CNAME") && (owned("A") || owned("AAAA"))
}
