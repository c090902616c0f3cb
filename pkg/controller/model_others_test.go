package controller_test

import (
	"maps"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// This file has what others do to a zone. All of it runs under the model's lock.

func (a *zoneAudit) handWrite(host string, edit endpoint.Edit) {
	a.model.note("%s by hand: %v -> %v", a.info.ID, edit.Old, edit.New)
	a.write(edit)
	a.unread[host] = true
}

// intrude makes a record by hand or as another owner, where it would not become or replace ours.
func (a *zoneAudit) intrude(set *endpoint.Record, asOwner bool) {
	sets := []*endpoint.Record{set}
	if asOwner {
		sets = append(sets, parse(mark(a.model.registry.Name(set.Name, set.Type), "them", "far/away")))
	}
	for _, s := range sets {
		_, taken := a.sets[s.Key()]
		if taken || a.sets.clashes(s.Key()) || !a.serves(s.Name) || !registry.Fits(s.Name) {
			return
		}
	}
	if !a.serves(set.Name) || a.resourceOf(set.Key()) != "" || valuesOf(a.sets, hostUnitOf(set.Key())) != nil {
		return
	}
	for _, s := range sets {
		a.handWrite(set.Name, endpoint.Edit{New: s})
		a.unread[s.Name] = true
		a.foreign[s.Key()] = true
	}
}

// retreat removes what others made for host.
func (a *zoneAudit) retreat(host string) {
	for key := range a.foreign {
		set := a.sets[key]
		madeFor := key.Name
		if o, isOwnership := a.model.registry.Decode(set.Values[0]); isOwnership {
			madeFor = a.model.registry.Readings(key.Name, o)[0].Host
		}
		if madeFor == host {
			a.handWrite(host, endpoint.Edit{Old: &set})
			a.unread[key.Name] = true
			delete(a.foreign, key)
		}
	}
}

// tamper changes or deletes one of our records by hand.
func (a *zoneAudit) tamper(set *endpoint.Record, remove bool) {
	switch {
	case !a.ours[set.Key()]:
	case a.unconfirmed[set.Name] && !a.info.Atomic:
		// Until its creation is confirmed, a record with other values is taken for someone else's.
	case remove:
		a.handWrite(set.Name, endpoint.Edit{Old: set})
		delete(a.ours, set.Key())
	default:
		a.handWrite(set.Name, endpoint.Edit{New: set})
	}
}

// zoneBackup is a zone as it once was.
type zoneBackup struct {
	sets          records
	journal       []provider.Step
	foreign, ours map[endpoint.Key]bool
}

func (a *zoneAudit) backUp() {
	a.backup = &zoneBackup{maps.Clone(a.sets), slices.Clone(a.journal), maps.Clone(a.foreign), maps.Clone(a.ours)}
}

// restore goes back to the backup. With writtenSince, other writes then carry the zone's history
// past where it was, so that its length does not give the restore away.
func (a *zoneAudit) restore(writtenSince bool) {
	length := len(a.journal)
	a.revived = maps.Clone(a.backup.ours)
	maps.DeleteFunc(a.revived, func(key endpoint.Key, _ bool) bool { return a.ours[key] })
	a.sets = maps.Clone(a.backup.sets)
	a.journal = slices.Clone(a.backup.journal)
	a.foreign = maps.Clone(a.backup.foreign)
	a.ours = maps.Clone(a.backup.ours)
	for writtenSince && len(a.journal) <= length {
		passing := parse("passing." + a.info.Name + " A 203.0.113.7")
		a.write(endpoint.Edit{New: passing})
		a.write(endpoint.Edit{Old: passing})
	}
	a.restored = true
	for _, host := range allHosts() {
		a.unread[host] = true
	}
	a.model.totals["restores from a backup"]++
}
