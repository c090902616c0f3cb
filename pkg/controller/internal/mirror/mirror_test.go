package mirror

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func address(name string, values ...string) endpoint.Record {
	return endpoint.Record{Name: name, Type: "A", TTL: 300, Values: values}
}

func TestSetsComeBackAsTheyWerePut(t *testing.T) {
	sets := []endpoint.Record{
		{
			Name: "www.example.com", Type: "A", SetIdentifier: "east", TTL: 1 << 30, Token: "etag",
			Values: []string{"192.0.2.1", "192.0.2.2"}, Properties: endpoint.ProviderSpecific{{Name: "aws/weight", Value: "10"}},
		},
		{Name: "www.example.com", Type: "TXT", Values: []string{"", `"heritage=x"`, `"other"`}},
	}
	m := New("example.com", `"heritage=`)
	assert.True(t, m.Put("www.example.com", []endpoint.Record{sets[1], sets[0]}))
	assert.Equal(t, sets, m.Records("www.example.com"))
	assert.False(t, m.Put("www.example.com", sets))
	assert.Equal(t, map[string]int{"A": 1, "TXT": 1}, m.SetsByType())
}

func TestNamesComeBackAsTheyWerePut(t *testing.T) {
	names := []string{"example.com", "www.example.com", `a\..example.com`, "www!.example.com", "www", "www.", "www.!", "!", "myexample.com", ""}
	for _, apex := range []string{"example.com", ""} {
		m := New(apex, "")
		for _, name := range names {
			assert.True(t, m.Put(name, []endpoint.Record{address(name, "192.0.2.1")}), name)
		}
		assert.ElementsMatch(t, names, slices.Collect(m.Names()), apex)
		assert.ElementsMatch(t, names, Compare(m, New(apex, "")).Changed, apex)
		assert.ElementsMatch(t, names, Compare(New(apex, ""), m).Changed, apex)
	}
}

func TestReplayingAHistoryTwiceDoesNoHarm(t *testing.T) {
	m := New("", "")
	m.Put("www", []endpoint.Record{address("www", "192.0.2.1", "192.0.2.2")})
	for range 2 {
		m.Replay(provider.Step{Record: address("www", "192.0.2.1"), Removed: true})
		m.Replay(provider.Step{Record: address("www", "192.0.2.0")})
		assert.Equal(t, []endpoint.Record{address("www", "192.0.2.0", "192.0.2.2")}, m.Records("www"))
	}
	m.Replay(provider.Step{Record: address("www", "192.0.2.0", "192.0.2.2"), Removed: true})
	assert.Zero(t, m.Len())
}

func TestAListingChangesNothingUntilItIsAccepted(t *testing.T) {
	m := New("", "")
	for _, name := range []string{"same", "edited", "gone"} {
		m.Put(name, []endpoint.Record{address(name, "192.0.2.1")})
	}
	listing := m.NewListing()
	listing.Add(address("same", "192.0.2.1"))
	listing.Add(address("edited", "192.0.2.2"))
	listing.Add(address("new", "192.0.2.1"))
	listed := listing.Finish()

	difference := Compare(m, listed)
	assert.ElementsMatch(t, []string{"edited", "gone", "new"}, difference.Changed)
	assert.Equal(t, 1, difference.Vanished)
	assert.True(t, m.Has("gone"))

	before := m.Accept(listed)
	assert.False(t, m.Has("gone"))
	assert.True(t, before.Has("gone"))
}

func TestAListingIsTheSameWhateverWasKnownBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	m := New("", "")
	for range 500 {
		// Few names and values, so that most listings repeat a part of the last.
		want, listing := New("", ""), m.NewListing()
		for range random.IntN(30) {
			set := address(strconv.Itoa(random.IntN(12)), strconv.Itoa(random.IntN(2)))
			set.SetIdentifier = []string{"", "", "", "blue"}[random.IntN(4)]
			want.Apply(endpoint.Edit{New: &set})
			listing.Add(set)
		}
		listed := listing.Finish()
		require.Equal(t, maps.Collect(want.names.all()), maps.Collect(listed.names.all()))
		require.Equal(t, want.Sets(), listed.Sets())
		require.ElementsMatch(t, Compare(m, want).Changed, Compare(m, listed).Changed)
		m.Accept(listed)
	}
}

func TestACacheFollowsItsMirror(t *testing.T) {
	m := New("", "")
	cache := m.NewCache()
	for _, sets := range [][]endpoint.Record{{address("www", "192.0.2.1")}, {address("www", "192.0.2.2")}, nil} {
		m.Put("www", sets)
		assert.Equal(t, sets, cache.Records("www"))
		assert.Equal(t, sets, cache.Records("www"))
	}
}
