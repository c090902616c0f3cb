package reader

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// scripted is a zone without conditions that lists the first size of its names.
type scripted struct {
	provider.Zone
	size  int
	delta provider.Delta
}

func set(i int) endpoint.Record {
	return endpoint.Record{Name: fmt.Sprint("n", i), Type: "A", Values: []string{"192.0.2.1"}}
}

func (z *scripted) Info() provider.ZoneInfo { return provider.ZoneInfo{} }

func (z *scripted) List(_ context.Context, add func(endpoint.Record)) (string, error) {
	for i := range z.size {
		add(set(i))
	}
	return "", nil
}

func (z *scripted) Since(context.Context, string) (provider.Delta, error) { return z.delta, nil }

func newReader(t *testing.T, z *scripted) (*Reader, *mirror.Mirror) {
	m := mirror.New("", "")
	r := New(z, call.NewCaller(func(call.Operation, time.Duration, error) {}), m, func(Drift) {})
	require.NoError(t, r.List(t.Context()))
	return r, m
}

func TestAListingThatLosesMuchCountsOnlyWhenAnotherAgrees(t *testing.T) {
	z := &scripted{size: 20}
	r, m := newReader(t, z)
	var unconfirmed *UnconfirmedError
	for _, z.size = range []int{10, 0} {
		require.ErrorAs(t, r.List(t.Context()), &unconfirmed)
		assert.Equal(t, 20, m.Len())
	}
	require.NoError(t, r.List(t.Context()))
	assert.Zero(t, m.Len())
}

func TestALostNameIsDoubtedUntilTheNextListing(t *testing.T) {
	z := &scripted{size: 20}
	r, _ := newReader(t, z)
	z.size = 19
	require.NoError(t, r.List(t.Context()))
	assert.True(t, r.Doubts("n19"))
	assert.False(t, r.Doubts("n18"))
	require.NoError(t, r.List(t.Context()))
	assert.False(t, r.Doubts("n19"))
}

func TestAHistoryMustShowOurOwnWrites(t *testing.T) {
	z := &scripted{delta: provider.Delta{Steps: []provider.Step{{Record: set(1)}}}}
	r, m := newReader(t, z)
	r.Wrote("n2")
	upToDate, err := r.CatchUp(t.Context())
	require.NoError(t, err)
	assert.False(t, upToDate)
	assert.Zero(t, m.Len())

	require.NoError(t, r.List(t.Context()))
	r.Wrote("n1")
	upToDate, err = r.CatchUp(t.Context())
	require.NoError(t, err)
	assert.True(t, upToDate)
	assert.True(t, m.Has("n1"))
}
