// Package differential compares Hostmaster with ExternalDNS on random clusters.
//
// Both programs fill an empty zone from one cluster, and the zones must be the same. Then Hostmaster
// takes over ExternalDNS's zone, and must write nothing. The differences that docs/migrate/differences.md lists
// are either kept out of the generators, which say so, or counted in differences_test.go.
package differential

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	seed         = flag.Uint64("seed", 1, "the seed of the random clusters")
	clusterCount = flag.Int("clusters", 200, "how many clusters to compare")
)

// TestDifferential has a subtest for each cluster, which -run can repeat alone.
func TestDifferential(t *testing.T) {
	peer := os.Getenv("PEER")
	if peer == "" {
		t.Skip("set PEER to the absolute path of ExternalDNS v0.22")
	}
	hostmaster := buildHostmaster(t)
	s := startStage(t)
	total := newTally()
	for number := range *clusterCount {
		t.Run(strconv.Itoa(number), func(t *testing.T) {
			c := randomCluster(*seed, number)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("seed %d, flags:\n%s\nobjects:\n%s", *seed, strings.Join(c.flags, "\n"), c.describeObjects())
				}
			})
			s.install(t, c)
			ourFlags := slices.Concat(c.flags, c.ownFlags)

			s.emptyZones(t)
			s.run(t, hostmaster, ourFlags)
			ours := s.records(t)

			s.emptyZones(t)
			s.run(t, peer, c.flags)
			theirs := s.records(t)

			writes := s.writes.Load()
			output := s.run(t, hostmaster, ourFlags)
			if s.writes.Load() != writes {
				t.Errorf("the takeover wrote:\n%s", output)
			}
			total.add(c, ours, compare(t, c, theirs, ours))
		})
	}
	t.Logf("seed %d: %s", *seed, total)
	if total.clusters >= 100 {
		for _, label := range resourceLabels() {
			assert.NotZero(t, total.owned[label], "no record was made for the kind %s", label)
		}
	}
}

// TestDifferencesAreDocumented needs no peer.
func TestDifferencesAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/migrate/differences.md")
	require.NoError(t, err)
	for _, d := range deliberateDifferences() {
		assert.True(t, strings.Contains(string(page), "| "+d.row+" |"), "the migration page has no row %q", d.row)
	}
}

func TestASeedGivesOneCluster(t *testing.T) {
	for number := range 50 {
		first := randomCluster(7, number)
		second := randomCluster(7, number)
		require.Equal(t, first.flags, second.flags)
		require.Equal(t, first.describeObjects(), second.describeObjects())
		for _, o := range first.objects {
			o.decode(t)
		}
	}
}

// tally says how much a run has compared.
type tally struct {
	clusters, recordSets int
	// chosen counts clusters by source, owned counts ownership records by kind, and excused counts
	// record sets by deliberate difference.
	chosen, owned, excused map[string]int
}

func newTally() *tally {
	return &tally{chosen: map[string]int{}, owned: map[string]int{}, excused: map[string]int{}}
}

func (t *tally) add(c *cluster, ours zone, excuses []string) {
	t.clusters++
	t.recordSets += len(ours)
	for _, source := range c.sources {
		t.chosen[source]++
	}
	for _, set := range ours {
		if kind, _, found := strings.Cut(set.resource(), "/"); found {
			t.owned[kind]++
		}
	}
	for _, row := range excuses {
		t.excused[row]++
	}
}

func (t *tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d clusters, %d record sets", t.clusters, t.recordSets)
	section := func(title string, counts map[string]int) {
		fmt.Fprintf(&text, "\n%s:", title)
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&text, "\n%6d %s", counts[name], name)
		}
	}
	section("clusters by source", t.chosen)
	section("ownership records by kind", t.owned)
	section("record sets with a deliberate difference", t.excused)
	return text.String()
}
