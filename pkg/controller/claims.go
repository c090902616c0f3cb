package controller

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// warrantLife is how long a witnessed withdrawal is remembered by a standby, or for a failing zone.
const warrantLife = time.Hour

// claims is what the source wants, by object and by name.
type claims struct {
	objects map[string]*endpoint.Claim
	// byName holds the names within the domain filter. Each has its claimants in order of resource
	// and set identifier, since thousands may share one host.
	byName map[string][]plan.Claimant
	// broken has the objects with a Problem, and the names they keep beyond those of their claims.
	broken map[string][]string
}

func newClaims() claims {
	return claims{objects: map[string]*endpoint.Claim{}, byName: map[string][]plan.Claimant{}, broken: map[string][]string{}}
}

// update takes in what one object now claims.
func (c *Controller) update(u source.Update) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, claim := c.claims.objects[u.Resource], u.Claim
	if c.mode.once && c.synced || old == nil && claim == nil || old != nil && claim != nil && old.Equal(claim) {
		return
	}
	names, wasBroken := c.claims.broken[u.Resource]
	if old != nil {
		names = append(names, old.Names...)
	}
	delete(c.claims.broken, u.Resource)
	if claim == nil {
		delete(c.claims.objects, u.Resource)
	} else {
		c.claims.objects[u.Resource] = claim
		names = append(names, claim.Names...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if claim != nil && claim.Problem != "" {
		c.claims.broken[u.Resource] = names
	}
	if wasBroken {
		c.reopenJudging()
	}
	c.tally.stale = true
	c.setProblems(subject{resource: u.Resource}, problemsOf(claim))

	requested := claim != nil && old != nil && claim.RequestedAt != old.RequestedAt
	why := cause{unwitnessed: !u.Witnessed}
	if u.Witnessed && !requested { // what a request leads to is a repair
		why.at = time.Now()
	}
	for _, name := range names {
		if !c.opts.Filter.Match(name) {
			continue
		}
		c.restate(name, u)
		c.touch(name, why)
		if requested {
			for _, z := range c.zones.route(nil, name) {
				z.requested = true
			}
		}
	}
}

// restate brings the object's stakes in name into line with an update.
func (c *Controller) restate(name string, u source.Update) {
	claim := u.Claim
	broken := claim != nil && claim.Problem != ""
	wanted := false
	if claim != nil {
		_, wanted = slices.BinarySearch(claim.Names, name)
	}
	hasTargets, kept, proven := wanted && len(claim.Targets) > 0, false, false
	for _, old := range c.stakesOf(name, u.Resource) {
		if old.Standing == plan.Left {
			continue
		}
		next := old
		switch {
		case hasTargets && old.SetIdentifier == claim.SetIdentifier:
			proven = old.Proven
			continue // replaced below
		case broken && (wanted || old.Standing != plan.Leaving):
			next.Standing, next.Addressless, kept = plan.Paused, false, true
		case wanted && !hasTargets && old.Addressless && old.Standing != plan.Leaving:
			kept = true
			continue // its grace goes on running
		case wanted && !hasTargets:
			next.Standing, next.Addressless, kept = plan.Paused, true, true
		case old.Standing == plan.Leaving:
			continue
		case u.Witnessed:
			next.Standing = plan.Leaving
		default:
			c.dropClaimant(name, old)
			continue
		}
		c.putClaimant(name, next)
	}
	switch {
	case hasTargets:
		c.putClaimant(name, plan.Claimant{Claim: claim, Proven: proven})
	case wanted && !kept:
		c.putClaimant(name, plan.Claimant{Claim: claim, Standing: plan.Paused, Addressless: !broken, Unknown: !u.Witnessed})
	}
}

// putClaimant stores a stake in name, and sets the timer that will end its standing.
func (c *Controller) putClaimant(name string, claimant plan.Claimant) {
	c.storeClaimant(name, claimant)
	key := standingKey(name, claimant)
	become := func(standing plan.Standing) func() {
		return func() {
			i, _ := findClaimant(c.claims.byName[name], claimant.Resource, claimant.SetIdentifier)
			next := c.claims.byName[name][i]
			next.Standing = standing
			c.putClaimant(name, next)
			c.touch(name, cause{unwitnessed: standing == plan.Lapsed})
		}
	}
	switch {
	case claimant.Standing == plan.Leaving && c.mode.once:
		// Manifests laid over a cluster give names up before the pass begins.
		claimant.Standing = plan.Left
		c.putClaimant(name, claimant)
	case claimant.Standing == plan.Leaving:
		c.after(key, c.opts.DeletionDelay, become(plan.Left))
	case claimant.Standing == plan.Paused && claimant.Addressless && c.opts.EmptyTargetGrace == 0:
		claimant.Standing = plan.Lapsed
		c.putClaimant(name, claimant)
	case claimant.Standing == plan.Paused && claimant.Addressless:
		c.after(key, c.opts.EmptyTargetGrace, become(plan.Lapsed))
	case claimant.Standing == plan.Left:
		c.after(key, warrantLife, func() {
			if c.zones.pending(name, func(z *zone) bool { return z.active && z.failure == nil }) {
				c.putClaimant(name, claimant)
			} else {
				c.dropClaimant(name, claimant)
			}
		})
	default:
		c.timers.cancel(key)
	}
}

func standingKey(name string, claimant plan.Claimant) timerKey {
	return timerKey{purpose: forStanding, name: name, resource: claimant.Resource, setIdentifier: claimant.SetIdentifier}
}

// findClaimant returns where a claimant is among those of a name, or where it belongs.
func findClaimant(all []plan.Claimant, resource, setIdentifier string) (int, bool) {
	return slices.BinarySearchFunc(all, resource, func(other plan.Claimant, resource string) int {
		return cmp.Or(strings.Compare(other.Resource, resource), strings.Compare(other.SetIdentifier, setIdentifier))
	})
}

// stakesOf returns a copy of one object's stakes in name. It has several while it changes its set identifier.
func (c *Controller) stakesOf(name, resource string) []plan.Claimant {
	all := c.claims.byName[name]
	first, _ := findClaimant(all, resource, "")
	end := first
	for end < len(all) && all[end].Resource == resource {
		end++
	}
	return slices.Clone(all[first:end])
}

// storeClaimant reports whether the claimant is new.
func (c *Controller) storeClaimant(name string, claimant plan.Claimant) bool {
	all := c.claims.byName[name]
	i, found := findClaimant(all, claimant.Resource, claimant.SetIdentifier)
	if found {
		all[i] = claimant
	} else {
		c.claims.byName[name] = slices.Insert(all, i, claimant)
	}
	c.tally.stale = true
	return !found
}

func (c *Controller) dropClaimant(name string, claimant plan.Claimant) {
	c.timers.cancel(standingKey(name, claimant))
	all := c.claims.byName[name]
	if i, found := findClaimant(all, claimant.Resource, claimant.SetIdentifier); found {
		all = slices.Delete(all, i, i+1)
	}
	if c.claims.byName[name] = all; len(all) == 0 {
		delete(c.claims.byName, name)
	}
	c.tally.stale = true
}

// remember keeps what a zone has shown of a claimant. One that is new is a broken object.
func (c *Controller) remember(name string, claimant plan.Claimant) {
	if c.storeClaimant(name, claimant) {
		c.claims.broken[claimant.Resource] = append(c.claims.broken[claimant.Resource], name)
	}
}

// forgetLeft drops the warrants for deleting name once no zone has a use for them.
func (c *Controller) forgetLeft(name string) {
	for _, claimant := range slices.Backward(c.claims.byName[name]) { // dropping one moves those after it
		if claimant.Standing == plan.Left && !c.zones.pending(name, func(*zone) bool { return true }) {
			c.dropClaimant(name, claimant)
		}
	}
}

// problemsOf returns what is wrong with a claim in itself.
func problemsOf(claim *endpoint.Claim) []namedProblem {
	if claim == nil {
		return nil
	}
	var problems []namedProblem
	if claim.Problem != "" {
		problems = append(problems, namedProblem{"", plan.Problem{Reason: ReasonInvalid, Resource: claim.Resource, Message: claim.Problem}})
	}
	for _, warning := range claim.Warnings {
		reason := plan.ReasonInvalidName
		if warning.Name == "" {
			reason = ReasonIgnored
		}
		problems = append(problems, namedProblem{warning.Name, plan.Problem{Reason: reason, Resource: claim.Resource, Message: warning.Message}})
	}
	return problems
}
