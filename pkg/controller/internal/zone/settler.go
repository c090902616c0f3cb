package zone

import (
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/guard"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/recovery"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// settler tells the rest of the controller what has become of a name: the reports, the problem set
// and the guard. It belongs to the worker's goroutine.
type settler struct {
	zone    *Zone
	repairs *repairs
	// unconfirmed are the changes that may have taken effect although no success was heard, by name.
	unconfirmed map[string]*endpoint.Change
	// delegations are the names whose NS or DNAME records have come or gone since the last call of replanDelegated.
	delegations map[string]bool
}

func newSettler(z *Zone) *settler {
	return &settler{
		zone:        z,
		repairs:     newRepairs(z.env.Interval),
		unconfirmed: map[string]*endpoint.Change{},
		delegations: map[string]bool{},
	}
}

func (z *Zone) subject(name string) problems.Subject {
	return problems.Subject{Zone: z.Key, Name: name}
}

// mayHaveWritten has a change reported later, if it turns out to have taken effect.
func (s *settler) mayHaveWritten(change endpoint.Change) { s.unconfirmed[change.Name] = &change }

// settle ends the work on a name that needs nothing more. written is nil if it needed nothing.
func (s *settler) settle(it *item, written *endpoint.Change) {
	z := s.zone
	if sent := s.unconfirmed[it.Name]; sent != nil {
		delete(s.unconfirmed, it.Name)
		if written == nil && !slices.ContainsFunc(sent.Edits, z.lacks) {
			written = sent
		}
	}
	if written != nil {
		s.report(it, written)
	}
	it.progress = settled
	z.retries.Resolved(it.Name)

	standing := slices.Concat(s.claimed(it), s.askGuard(it, written))
	if it.Holder != "" && s.repairs.contested(it.Name) {
		standing = append(standing, plan.Problem{Reason: problems.ReasonContested, Resource: it.Holder, Message: contestedMessage})
	}
	z.env.Problems.Replace(z.subject(it.Name), problems.At(it.Name, standing...))
	if carriedOut := written != nil || len(it.Result.Change.Edits) == 0; carriedOut && z.env.Hooks.Settled != nil {
		z.env.Hooks.Settled(Settled{Zone: z, Name: it.Name, Revision: it.view.revision, Unfinished: awaitingDeletion(it)})
	}
}

// awaitingDeletion returns the objects whose records at a name wait for the deletion delay or the guard.
func awaitingDeletion(it *item) []string {
	var resources []string
	for _, claimant := range it.view.claimants {
		if claimant.Standing == plan.Leaving {
			resources = append(resources, claimant.Resource)
		}
	}
	for _, deletion := range it.Result.Unwitnessed {
		if !deletion.Stray {
			resources = append(resources, deletion.Resource)
		}
	}
	return resources
}

// claimed returns the problems of a plan that concern an object. It passes the others to Hooks.Kept.
func (s *settler) claimed(it *item) []plan.Problem {
	var claimed []plan.Problem
	for _, problem := range it.Result.Problems {
		if problem.Unclaimed {
			s.zone.env.Hooks.Kept(it.Name, problem)
		} else {
			claimed = append(claimed, problem)
		}
	}
	return claimed
}

// askGuard brings a name's unwitnessed deletions before the guard, and returns the problems of those that it holds.
func (s *settler) askGuard(it *item, written *endpoint.Change) []plan.Problem {
	env := s.zone.env
	deleted := written != nil && it.Request.Release != nil
	if deleted && env.WriteMode == writer.Discarded {
		return nil // The records are still there, so the deletion stays released.
	}
	outcome := guard.Outcome{Unwitnessed: it.Result.Unwitnessed, Wanted: it.held}
	if deleted {
		outcome.Deleted = it.Request.Release
	}
	return env.Guard.Note(s.zone.place(it.Name), outcome, time.Now())
}

// refuse gives the reasons why a name's change has not been written.
func (s *settler) refuse(it *item, refusals []recovery.Refusal) {
	if refusals == nil {
		return
	}
	standing := s.claimed(it)
	for _, refusal := range refusals {
		standing = append(standing, plan.Problem{
			Reason:   problems.ReasonRefused,
			Resource: refusal.Resource,
			Message:  "the provider did not take the change, which will be tried again",
			Detail:   refusal.Err.Error(),
		})
	}
	s.zone.env.Problems.Replace(s.zone.subject(it.Name), problems.At(it.Name, standing...))
}

// report tells of a change that has taken effect, and has the names planned again that it bears on.
func (s *settler) report(it *item, change *endpoint.Change) {
	z := s.zone
	written := Written{Zone: z.Key, Change: *change}
	if it.Witnessed() {
		written.Latency = time.Since(it.SeenAt)
	} else if it.Drift && slices.ContainsFunc(change.Edits, writesRecord) && s.wasInStep(it) {
		written.Repair = true
		s.repairs.add(it.Name, time.Now())
	}
	for _, edit := range change.Edits {
		if edit.Ownership && edit.New != nil && registry.Reserved(edit.New.Name) {
			// It may be another host's, which was moved out of this one's way.
			z.env.Planner().NamesConcerned(&it.view, []endpoint.Record{*edit.New}, false, func(host string) {
				if host != it.Name {
					z.replan(host)
				}
			})
		}
		// An ownership record may have been in the way of what is wanted at its own name. A write that is
		// discarded frees nothing, and would be planned again for ever.
		if edit.Ownership && edit.Old != nil && z.env.WriteMode != writer.Discarded && z.env.Claims.Claimed(edit.Old.Name) {
			z.replan(edit.Old.Name)
		}
		if delegates(edit.Key().Type) && (createsSet(edit) || deletesSet(edit)) {
			s.delegations[it.Name] = true
		}
	}
	z.replanApexInParent(it.Name)
	z.env.Hooks.Written(written)
}

func writesRecord(edit endpoint.Edit) bool { return !edit.Ownership && edit.New != nil }

// wasInStep reports whether the name had no problem, so that a write to it restores what was once right.
func (s *settler) wasInStep(it *item) bool {
	return !slices.ContainsFunc(s.zone.env.Problems.Of(s.zone.subject(it.Name)), func(p problems.Problem) bool {
		return p.Resource == it.Holder && p.Reason != problems.ReasonContested
	})
}

// postponesRepair reports whether the repair of a contested name is put off, so that two writers do
// not fight at full speed.
func (s *settler) postponesRepair(it *item) bool {
	return it.Drift && !it.Witnessed() && s.repairs.postpone(it.Name, time.Now())
}

// shows reports whether the mirror is as an edit would have left it.
func (z *Zone) shows(edit endpoint.Edit) bool {
	stored := z.mirror.Find(edit.Key())
	if stored == nil || edit.New == nil {
		return stored == nil && edit.New == nil
	}
	// A provider may store an ownership record with other quotes.
	return edit.Ownership || slices.Equal(stored.Values, edit.New.Values)
}

func (z *Zone) lacks(edit endpoint.Edit) bool { return !z.shows(edit) }
