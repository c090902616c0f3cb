package recovery

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func start() time.Time { return time.Unix(1000, 0) }

func members(namespace string, n int) []Member {
	var all []Member
	for i := range n {
		name := fmt.Sprint(namespace, i)
		all = append(all, Member{Entry: queue.Entry{Name: name}, Change: &endpoint.Change{Name: name, Resource: "ingress/" + namespace + "/web"}})
	}
	return all
}

func rejection() Failure { return Failure{Err: errors.New("no"), Kind: provider.FailureRejected} }

// next takes the next group, and passes over the undoing of a failed change.
func next(t *testing.T, l *Lane) *Group {
	for {
		require.True(t, l.Outlook(start()).Ready)
		g := l.Take()
		if !g.Undoes() {
			return g
		}
		l.StepDone(g, start())
	}
}

func TestAFailedBatchIsSplitByNamespaceAndTheSmallPartGoesFirst(t *testing.T) {
	l := NewLane(false)
	l.Failed(NewGroup(append(members("bad", 300), members("shop", 2)...)), rejection(), start())
	assert.Equal(t, members("shop", 2), next(t, l).Members)

	l.Failed(next(t, l), rejection(), start())
	assert.Len(t, next(t, l).Members, 150)
}

func TestTheWayToTheFallbackName(t *testing.T) {
	unclear := Failure{Err: errors.New("500"), InOwnership: true, OwnershipAlone: true}
	l := NewLane(false)
	g := NewGroup(members("shop", 1))
	var states []State
	for g.State() != Fallback {
		states = append(states, g.State())
		if g.State() == Probing {
			l.StepDone(g, start())
		} else {
			assert.Empty(t, l.Failed(g, unclear, start()))
		}
		g = next(t, l)
	}
	assert.Equal(t, []State{Alone, Alone, Probing, Confirming, Confirming}, states)
}

func TestARefusedNameWaitsUnlessItChanges(t *testing.T) {
	l := NewLane(false)
	refusals := l.Failed(NewGroup(members("shop", 1)), rejection(), start())
	require.Len(t, refusals["shop0"], 1)
	l.StepDone(l.Take(), start())
	assert.False(t, l.Outlook(start()).Ready)

	assert.False(t, l.Admit(queue.Entry{Name: "shop0"}))
	assert.True(t, l.Admit(queue.Entry{Name: "shop0", Cause: queue.Cause{ClaimChanged: true}}))
	assert.True(t, l.Outlook(start()).Idle())
	assert.True(t, l.Troubled("shop0"))
	l.Resolved("shop0")
	assert.Zero(t, l.Unwritten())
}

func TestABatchThatTimedOutWaitsWhileTheProviderMakesProgress(t *testing.T) {
	const took = 15 * time.Second
	l := NewLane(false)
	now := start()
	batch := members("shop", 10)
	batch[0].Change.Edits = []endpoint.Edit{{New: &endpoint.Record{Name: "moved"}, Ownership: true}}
	l.Failed(NewGroup(batch), Failure{Err: errors.New("timeout"), NeedsListing: true, TimedOutAfter: took}, now)
	for _, shown := range []int{3, 6, 6, 6} {
		assert.Equal(t, Outlook{Next: now.Add(took)}, l.Outlook(now))
		assert.True(t, l.InFlight("moved"))
		now = now.Add(took)
		require.True(t, l.Outlook(now).NeedsListing)
		l.Listed(now, func(*Group) (int, int) { return shown, 10 })
	}
	assert.True(t, l.Outlook(now).Ready)
	assert.False(t, l.InFlight("moved"))
}
