package awaited

import "slices"

// wait is that of one object for one name.
type wait[Z comparable] struct {
	resource, name string
	// since is the revision of the claim store from which on a plan counts.
	since uint64
	// plans has an entry for each zone that has planned the name since.
	plans []zonePlan[Z]
	// found is set if a zone has found the name to be the object's. Only the zones in plans count then.
	found bool
}

// zonePlan says whether a zone's latest plan left it done with the name.
type zonePlan[Z comparable] struct {
	zone Z
	done bool
}

func (w *wait[Z]) indexOf(zone Z) int {
	return slices.IndexFunc(w.plans, func(p zonePlan[Z]) bool { return p.zone == zone })
}

func (w *wait[Z]) notePlan(zone Z, done bool) {
	if i := w.indexOf(zone); i >= 0 {
		w.plans[i].done = done
		return
	}
	w.plans = append(w.plans, zonePlan[Z]{zone: zone, done: done})
}

func (w *wait[Z]) awaits(zone Z) bool {
	if i := w.indexOf(zone); i >= 0 {
		return !w.plans[i].done
	}
	return !w.found
}
