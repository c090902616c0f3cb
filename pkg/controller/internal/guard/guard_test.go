package guard

import (
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// owned is a survey of units that nobody claims.
type owned []Unit

func (o owned) Owned() iter.Seq[Unit]            { return slices.Values(o) }
func (o owned) InGrace() iter.Seq[Unit]          { return slices.Values(owned{}) }
func (o owned) Claimants(string) []plan.Claimant { return nil }

// units returns n names in a zone, each of its own object.
func units(zone, kind string, n int) owned {
	var all owned
	for i := range n {
		all = append(all, Unit{
			Place:     Place{Zone: problems.Zone{ID: zone, Label: zone}, Name: fmt.Sprintf("%s%d.%s", kind, i, zone)},
			OwnedUnit: plan.OwnedUnit{Resource: fmt.Sprintf("%s/%s/%d", kind, zone, i)},
		})
	}
	return all
}

func note(g *Guard, unit Unit, now time.Time) []plan.Problem {
	return g.Note(unit.Place, Outcome{Unwitnessed: []plan.Deletion{{Unit: unit.Unit, Resource: unit.Resource}}}, now)
}

func countReleased(g *Guard, gone owned) int {
	return len(slices.DeleteFunc(slices.Clone(gone), func(unit Unit) bool { return g.Released(unit.Place) == nil }))
}

func TestWhichDeletionsAreReleased(t *testing.T) {
	big, small, services := units("big", "ingress", 100), units("small", "ingress", 10), units("big", "service", 10)
	all := slices.Concat(big, small, services)
	for title, c := range map[string]struct {
		gone     owned
		doubts   Doubts
		released int
	}{
		"30 percent":           {gone: big[:30], released: 30},
		"over 30 percent":      {gone: big[:31]},
		"under five":           {gone: small[:4], released: 4},
		"much of one zone":     {gone: slices.Concat(small[:5], big[:2]), released: 2},
		"much of one kind":     {gone: slices.Concat(services[:5], big[:2]), released: 2},
		"much of all":          {gone: slices.Concat(big[:36], services[:1])},
		"a kind filtered out":  {gone: slices.Concat(services[:1], big[:1]), doubts: Doubts{FilteredOut: []string{"service"}}, released: 1},
		"an unreadable file":   {gone: big[:1], doubts: Doubts{Everywhere: "a file"}},
		"a broken neighbour":   {gone: slices.Concat(small[:1], big[:1]), doubts: Doubts{ByNamespace: map[string]string{"small": "it"}}, released: 1},
		"a kind without watch": {gone: slices.Concat(services[:1], big[:1]), doubts: Doubts{ByKind: map[string]string{"service": "it"}}, released: 1},
	} {
		t.Run(title, func(t *testing.T) {
			g := New(Options{})
			for _, unit := range c.gone {
				note(g, unit, time.Time{})
			}
			assert.Len(t, g.Judge(all, c.doubts), len(c.gone))
			assert.Equal(t, c.released, countReleased(g, c.gone))
		})
	}
}

func TestADeletionWaitsForItsDelayAndForWhatBlocksIt(t *testing.T) {
	g := New(Options{Delay: 10 * time.Second})
	all, start := units("z", "ingress", 1), time.Unix(1000, 0)
	note(g, all[0], start)
	assert.False(t, g.Due(start.Add(9*time.Second)))
	require.True(t, g.Due(start.Add(10*time.Second)))

	g.Judge(all, Doubts{Everywhere: "a file"})
	assert.Len(t, note(g, all[0], start), 1)
	g.Reconsider()
	g.Judge(all, Doubts{})
	assert.Equal(t, 1, countReleased(g, all))
}

func TestAHoldOutlastsAChangeOfLeaderAndTheNumbers(t *testing.T) {
	g := New(Options{})
	all := units("z", "ingress", 5)
	for _, unit := range all {
		note(g, unit, time.Time{})
	}
	g.Judge(all, Doubts{})
	g.Note(all[0].Place, Outcome{Wanted: []plan.Unit{all[0].Unit}}, time.Time{})
	g.Reset(all[0].Zone)
	g.Reconsider()
	g.Judge(all, Doubts{})

	count, why := g.Held()
	assert.Equal(t, 4, count)
	assert.Contains(t, why, "5 of our 5 names")
}

func TestADoubtThatEndsDuringAJudgementBlocksNothing(t *testing.T) {
	all := units("big", "ingress", 100)
	g := New(Options{})
	note(g, all[0], time.Time{})
	require.True(t, g.Due(time.Time{}))
	doubts := Doubts{Everywhere: "a file"}
	g.Reconsider() // The file has been fixed since the doubts were gathered.
	g.Judge(all, doubts)

	require.True(t, g.Due(time.Time{}))
	g.Judge(all, Doubts{})
	assert.Equal(t, 1, countReleased(g, all))
}
