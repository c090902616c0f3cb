package controller

import (
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

const (
	// contestedAfter repairs of one name, each within calmAfter of the last, mean another writer.
	contestedAfter = 3
	calmAfter      = 30 * time.Minute
)

// repairs is the recent history of a name that has drifted.
type repairs struct {
	count int
	last  time.Time
}

// settle ends the work on a name that needs nothing more. written is nil if it needed nothing.
func (z *zone) settle(it *item, written *endpoint.Change) {
	c := z.c
	if !z.active {
		return
	}
	if written == nil && it.sent != nil && z.shows(it.sent) {
		written = it.sent
	}
	if written != nil {
		z.noteWritten(it, written)
	}
	if it.skip != nil {
		return
	}
	z.queue.done(it.name)
	if len(it.result.Change.Edits) == 0 {
		z.endHalfway(it.name)
	}
	if z.refused[it.name] > 0 {
		delete(z.refused, it.name)
		c.timers.cancel(timerKey{zone: z, purpose: forRetry, name: it.name})
	}
	problems := it.result.Problems[:0:0]
	for _, problem := range it.result.Problems {
		if !problem.Unclaimed {
			problems = append(problems, problem)
		} else if problem.Reason == plan.ReasonSharedOwner && !c.tally.toldShared {
			c.tally.toldShared = true
			c.opts.Log.WithField("name", it.name).Warn("This name is kept, and any others like it: " + problem.Message)
		}
	}
	if problem := z.noteDeletion(it); problem != nil {
		problems = append(problems, *problem)
	}
	if r := z.repaired[it.name]; r != nil && r.count >= contestedAfter && it.holder != "" {
		problems = append(problems, plan.Problem{
			Reason: ReasonContested, Resource: it.holder,
			Message: "another writer keeps changing the name, or the provider does not store it as asked; " +
				"look for a second controller with the same owner ID",
		})
	}
	c.setProblems(subject{zone: z, name: it.name}, named(it.name, problems))
	c.forgetLeft(it.name)
}

// shows reports whether the mirror is as change would have left it.
func (z *zone) shows(change *endpoint.Change) bool {
	return !slices.ContainsFunc(change.Edits, func(edit endpoint.Edit) bool {
		set := z.mirror.find(edit.Key())
		return (set == nil) != (edit.New == nil) || set != nil && !edit.Ownership && !slices.Equal(set.Values, edit.New.Values)
	})
}

// noteWritten reports a change, and marks the names whose plans it bears on.
func (z *zone) noteWritten(it *item, change *endpoint.Change) {
	c := z.c
	report := Report{Outcome: outcomeOf(change), Name: it.name, Resource: change.Resource, Change: *change, DryRun: c.opts.DryRun}
	if !it.at.IsZero() {
		report.Latency = time.Since(it.at)
	} else if it.drift && report.Outcome == OutcomePublished && z.wasInStep(it) {
		report.Outcome = OutcomeRepaired
		z.noteRepair(it.name)
	}
	for _, edit := range change.Edits {
		if edit.Ownership && edit.New != nil && registry.Reserved(edit.New.Name) {
			c.planner.NamesConcerned(world{z}, []endpoint.Record{*edit.New}, false, func(host string) {
				if host != it.name { // its mark was moved out of the way
					z.enqueue(host, cause{})
				}
			})
		}
	}
	if it.name == z.info.Name && z.parent() != nil {
		z.parent().enqueue(it.name, cause{}) // it may hold a mark that is now an orphan
	}
	c.publish(c.locate(report, z))
}

// wasInStep reports whether the name had no problem, so that a write to it mends what was once right.
func (z *zone) wasInStep(it *item) bool {
	return !slices.ContainsFunc(z.c.problems[subject{zone: z, name: it.name}], func(p namedProblem) bool {
		return p.Resource == it.holder && p.Reason != ReasonContested
	})
}

func (z *zone) noteRepair(name string) {
	r := z.repaired[name]
	if r == nil {
		r = &repairs{}
		z.repaired[name] = r
	}
	r.count, r.last = r.count+1, time.Now()
	z.c.after(timerKey{zone: z, purpose: forCalm, name: name}, max(calmAfter, 3*z.c.opts.Interval), func() {
		delete(z.repaired, name)
		z.enqueue(name, cause{})
	})
}

// backsOff puts off the repair of a contested name, so that two writers do not fight at full speed.
func (z *zone) backsOff(it *item) bool {
	r := z.repaired[it.name]
	if r == nil || r.count < contestedAfter || !it.drift || !it.at.IsZero() {
		return false
	}
	wait := z.c.opts.Interval - time.Since(r.last)
	if wait > 0 {
		z.c.after(timerKey{zone: z, purpose: forRetry, name: it.name}, wait, func() { z.enqueue(it.name, cause{drift: true}) })
	}
	return wait > 0
}

func outcomeOf(change *endpoint.Change) Outcome {
	outcome := OutcomeOwnership
	for _, edit := range change.Edits {
		switch {
		case edit.Ownership:
		case edit.New != nil:
			return OutcomePublished
		default:
			outcome = OutcomeRemoved
		}
	}
	return outcome
}
