package source

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// probeInterval is how often a kind of which nothing is seen is checked for hidden objects.
const probeInterval = 30 * time.Second

// kindState is what the engine knows of one kind as a whole.
type kindState struct {
	// status is the latest, and is zero until there is one.
	status KindStatus
	// seen counts the objects that the feed shows, and passing those of them that pass the filters.
	seen, passing int
	// givenUp has the keys of those passing objects that their lookups have shown to be filtered out.
	givenUp map[string]struct{}
	// probe runs while the feed shows no object, since the server's filters may hide some.
	probe *probe
	// claims holds the claims that were told, by resource. It is nil unless the kind shares its label.
	claims map[string]*endpoint.Claim
}

type probe struct {
	stop            context.CancelFunc
	answered, found bool
}

func (s *kindState) nonePasses() bool { return s.passing == len(s.givenUp) }

func (s *kindState) allFilteredOut() bool {
	return s.nonePasses() && (s.seen > 0 || s.probe != nil && s.probe.found)
}

// count takes a change into the numbers of its kind.
func (e *engine) count(k *kind, c change, old, now reduction) {
	state := e.states[k]
	if c.Old != nil {
		state.seen--
	}
	if c.New != nil {
		state.seen++
	}
	if old.passes {
		state.passing--
	}
	if now.passes {
		state.passing++
	}
	if now.kept == nil {
		delete(state.givenUp, c.Key)
	}
	if old.passes && state.allFilteredOut() {
		e.updateStatus(k) // The receiver must know before it hears that the last claim is gone.
	}
}

// countReading takes a dependent's latest reading into the numbers of its kind.
func (e *engine) countReading(d *dependent, givenUp bool) {
	state := e.states[d.kind]
	if !givenUp {
		delete(state.givenUp, d.key())
		return
	}
	state.givenUp[d.key()] = struct{}{}
	if state.allFilteredOut() {
		e.updateStatus(d.kind)
	}
}

// updateProbe starts or stops the search for objects that the feed does not show.
func (e *engine) updateProbe(ctx context.Context, k *kind) {
	state := e.states[k]
	in := e.inputOf[k]
	needed := state.seen == 0 && e.statuses[in].Synced && e.statuses[in].Err == nil
	switch {
	case needed && state.probe == nil:
		ctx, stop := context.WithCancel(ctx)
		p := &probe{stop: stop}
		state.probe = p
		e.workers.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				found := e.feed.hidesAny(ctx, in)
				e.post(func() {
					p.answered = true
					p.found = found
				})
			}, probeInterval)
		})
	case !needed && state.probe != nil:
		state.probe.stop()
		state.probe = nil
	}
}

// updateStatus reports the status of a kind if it has changed. It returns false while the kind is
// on its way from one status to another.
func (e *engine) updateStatus(k *kind) bool {
	state := e.states[k]
	status, known := e.statusOf(k)
	if !known {
		return false
	}
	state.status = status
	if e.synced {
		e.tellStatus(k.label)
	}
	return true
}

// tellStatus passes on the status of a label, unless it is the one told before.
func (e *engine) tellStatus(label string) {
	status := e.statusOfLabel(label)
	before, told := e.toldStatuses[label]
	changed := status.State != before.State || status.AllFilteredOut != before.AllFilteredOut ||
		fmt.Sprint(status.Err) != fmt.Sprint(before.Err)
	if changed || !told {
		e.toldStatuses[label] = status
		e.receiver.status(status)
	}
}

func (e *engine) statusOf(k *kind) (status KindStatus, known bool) {
	state := e.states[k]
	own := e.statuses[e.inputOf[k]]
	status = KindStatus{Kind: k.label, State: KindLive, AllFilteredOut: state.allFilteredOut()}
	if own.Err != nil {
		status.Err = own.Err
		status.State = KindStale
		if state.status.State == KindUnread {
			status.State = KindUnread
		}
		// Nothing new is known about hidden objects while the watch is lost.
		status.AllFilteredOut = state.nonePasses() && (state.seen > 0 || state.status.AllFilteredOut)
		return status, true
	}
	incomplete := len(e.dependents.waiting[k]) > 0 || state.probe != nil && !state.probe.answered
	wasLive := e.synced && state.status.State == KindLive
	if !own.Synced || incomplete && !wasLive {
		return KindStatus{}, false
	}
	for _, need := range k.needs {
		err := e.statuses[e.inputOf[e.dependencies[need]]].Err
		if err != nil && e.dependents.uses(k, need) {
			status.State = KindStale
			status.Err = fmt.Errorf("some %s depend on other objects: %w", k.api.Plural, err)
			break
		}
	}
	return status, true
}
