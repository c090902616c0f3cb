package controller

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Unwitnessed deletions are held if there are massCount of them and they exceed massPercent of our names.
const (
	massCount   = 5
	massPercent = 30
)

// guardPatience is how many failures of a zone the guard sits out before it counts without that zone.
const guardPatience = 10

// deletion is a deletion that nobody witnessed, on its way past the guard.
type deletion struct {
	state deletionState
	// resource is the object that the ownership record names.
	resource string
	// why is the explanation of a hold.
	why string
}

type deletionState uint8

const (
	deletionDelayed deletionState = iota
	deletionDue
	deletionReleased
	// deletionHeld lasts until the name is wanted again.
	deletionHeld
	// deletionBlind lasts while it cannot be known whether the name is wanted.
	deletionBlind
)

// released returns the units at name whose deletion has passed the guard.
func (z *zone) released(name string) []plan.Unit {
	if d := z.doomed[name]; d == nil || d.state != deletionReleased {
		return nil
	}
	return z.c.planner.Draft(world{z}, plan.Request{Name: name}).Units()
}

// noteDeletion brings a name before the guard, or takes it away. It returns the problem of a held name.
func (z *zone) noteDeletion(it *item) *plan.Problem {
	c, d := z.c, z.doomed[it.name]
	key := timerKey{zone: z, purpose: forJudging, name: it.name}
	switch {
	case len(it.result.Unwitnessed) == 0:
		if d != nil {
			delete(z.doomed, it.name)
			c.timers.cancel(key)
		}
	case d == nil && c.mode.once:
		z.doomed[it.name], c.judgeDue = &deletion{state: deletionDue, resource: it.result.Change.Resource}, true
	case d == nil:
		d = &deletion{resource: it.result.Change.Resource}
		z.doomed[it.name] = d
		// The wait also lets all that one relist found arrive, so that it is judged as a whole.
		c.after(key, max(c.opts.DeletionDelay, time.Second), func() { d.state, c.judgeDue = deletionDue, true })
	case d.state >= deletionHeld:
		return &plan.Problem{Reason: ReasonDeletionHeld, Resource: it.result.Change.Resource, Message: d.why}
	}
	return nil
}

// reopenJudging looks again at the deletions that were held for want of knowledge.
func (c *Controller) reopenJudging() {
	for _, z := range c.zones.all {
		for _, d := range z.doomed {
			if d.state == deletionBlind {
				d.state, c.judgeDue = deletionDue, true
				nudge(c.wake)
			}
		}
	}
}

// judge releases or holds the deletions that are due, once every zone has had its say.
func (c *Controller) judge() {
	if !c.judgeDue || slices.ContainsFunc(c.zones.all, func(z *zone) bool {
		hopeless := z.givenUp || !c.mode.once && z.failures >= guardPatience
		return z.active && !hopeless && (!z.swept || z.queue.unwitnessed > 0)
	}) {
		return
	}
	c.judgeDue = false
	holds, blinding := c.massHolds(), c.blinding()
	for _, z := range c.zones.all {
		for name, d := range z.doomed {
			if d.state == deletionDue {
				d.decide(holds[z], blinding)
				z.enqueue(name, cause{})
			}
		}
	}
}

// decide gives a due deletion its verdict. A mass hold outranks one for a single namespace, since
// it has to fail a single pass.
func (d *deletion) decide(massHold string, blinding map[string]string) {
	switch broken := cmp.Or(blinding[""], blinding[namespaceOf(d.resource)]); {
	case massHold != "" && blinding[""] == "":
		d.state, d.why = deletionHeld, massHold
	case broken != "":
		d.state, d.why = deletionBlind, "nothing is known to want the name, but "+broken+" cannot be understood and may; mend that first"
	default:
		d.state, d.why = deletionReleased, ""
	}
}

// massHolds returns why each zone's due deletions are too many, or "" where they are not.
func (c *Controller) massHolds() map[*zone]string {
	if c.opts.AllowMassDeletion {
		return nil
	}
	doomed, all := c.doomedNames()
	if len(all) < massCount {
		return nil
	}
	holds, owned := map[*zone]string{}, map[string]bool{}
	for _, z := range c.zones.all {
		ours := z.ownedNames()
		holds[z] = tooMany(len(doomed[z]), len(ours), "zone "+z.label())
		maps.Copy(owned, ours)
	}
	overall := tooMany(len(all), len(owned), "all zones")
	for z, why := range holds {
		holds[z] = cmp.Or(overall, why)
	}
	return holds
}

// tooMany explains why so many deletions are held, or returns "" if they are not.
func tooMany(doomed, owned int, where string) string {
	if doomed < massCount || doomed*100 <= owned*massPercent {
		return ""
	}
	return fmt.Sprintf("%d of our %d names in %s would be deleted, and nobody saw them given up; %s", doomed, owned, where, massAdvice)
}

const massAdvice = "check the filters and the cluster, then run with --allow-mass-deletion"

// heldError returns the error of a single pass that held deletions, if it did. A hold for one
// Ingress is that Ingress's problem, and so only a warning.
func (c *Controller) heldError() error {
	held, advice, blind := 0, massAdvice, c.blinding()[""]
	if blind != "" {
		advice = blind + " cannot be understood"
	}
	for _, z := range c.zones.all {
		for _, d := range z.doomed {
			if d.state == deletionHeld || d.state == deletionBlind && blind != "" {
				held++
			}
		}
	}
	if held == 0 {
		return nil
	}
	return fmt.Errorf("%w, %d in all: %s", ErrDeletionsHeld, held, advice)
}

// blinding returns, by namespace, a broken object that may want names which nothing shows to be its.
// One that names no hosts may hold records whose marks still name a forerunner. Under "", for all
// namespaces, is a file, which no mark names, or any object if there are no marks.
func (c *Controller) blinding() map[string]string {
	found := map[string]string{}
	for resource := range c.claims.broken {
		scope := ""
		if !c.opts.NoRegistry && !strings.HasPrefix(resource, source.FilePrefix) {
			if scope = namespaceOf(resource); len(c.claims.objects[resource].Names) > 0 {
				continue
			}
		}
		found[scope] = min(resource, cmp.Or(found[scope], resource))
	}
	return found
}

func namespaceOf(resource string) string { return (&endpoint.Claim{Resource: resource}).Namespace() }

// doomedNames returns the names that count as unwitnessed deletions, by zone and together. Grace
// periods end one by one, so when one has, the names still in theirs count too.
func (c *Controller) doomedNames() (map[*zone]map[string]bool, map[string]bool) {
	byZone, all := map[*zone]map[string]bool{}, map[string]bool{}
	add := func(z *zone, name string) {
		if byZone[z] == nil {
			byZone[z] = map[string]bool{}
		}
		byZone[z][name], all[name] = true, true
	}
	lapsed := false
	for _, z := range c.zones.all {
		for name, d := range z.doomed {
			if slices.ContainsFunc(c.claims.byName[name], plan.Claimant.Keeps) {
				continue // wanted again, and soon to be planned
			}
			add(z, name)
			lapsed = lapsed || d.state == deletionDue &&
				slices.ContainsFunc(c.claims.byName[name], func(cl plan.Claimant) bool { return cl.Standing == plan.Lapsed })
		}
	}
	if !lapsed {
		return byZone, all
	}
	for name, claimants := range c.claims.byName {
		if slices.ContainsFunc(claimants, func(cl plan.Claimant) bool { return !cl.Addressless }) {
			continue
		}
		for _, z := range c.zones.route(nil, name) {
			if len(c.planner.Owned(world{z}, name)) > 0 {
				add(z, name)
			}
		}
	}
	return byZone, all
}

func (z *zone) ownedNames() map[string]bool {
	owned := map[string]bool{}
	for name := range z.mirror.names {
		if len(z.c.planner.Owned(world{z}, name)) > 0 {
			owned[name] = true
		}
	}
	return owned
}
