package mirror

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
	m := New(`"heritage=`)
	assert.True(t, m.Put("www.example.com", []endpoint.Record{sets[1], sets[0]}))
	assert.Equal(t, sets, m.Records("www.example.com"))
	assert.False(t, m.Put("www.example.com", sets))
	assert.Equal(t, map[string]int{"A": 1, "TXT": 1}, m.SetsByType())
}

func TestReplayingAHistoryTwiceDoesNoHarm(t *testing.T) {
	m := New("")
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
	m := New("")
	for _, name := range []string{"same", "edited", "gone"} {
		m.Put(name, []endpoint.Record{address(name, "192.0.2.1")})
	}
	listing := m.NewListing()
	listing.Add(address("same", "192.0.2.1"))
	listing.Add(address("edited", "192.0.2.2"))
	listing.Add(address("new", "192.0.2.1"))

	difference := Compare(m, listing.Mirror)
	assert.ElementsMatch(t, []string{"edited", "gone", "new"}, difference.Changed)
	assert.Equal(t, 1, difference.Vanished)
	assert.True(t, m.Has("gone"))

	before := m.Accept(listing)
	assert.False(t, m.Has("gone"))
	assert.True(t, before.Has("gone"))
}

func TestACacheFollowsItsMirror(t *testing.T) {
	m := New("")
	cache := m.NewCache()
	for _, sets := range [][]endpoint.Record{{address("www", "192.0.2.1")}, {address("www", "192.0.2.2")}, nil} {
		m.Put("www", sets)
		assert.Equal(t, sets, cache.Records("www"))
		assert.Equal(t, sets, cache.Records("www"))
	}
}
