package writer

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// stepwise is a zone that is not atomic.
type stepwise struct {
	provider.Zone
	apply func(context.Context, endpoint.Edit) error
}

func (z stepwise) Info() provider.ZoneInfo { return provider.ZoneInfo{} }

func (z stepwise) Apply(ctx context.Context, changes []endpoint.Change) error {
	return z.apply(ctx, changes[0].Edits[0])
}

// changeOfType turns an address into a CNAME.
func changeOfType() endpoint.Change {
	return endpoint.Change{Name: "www", Edits: []endpoint.Edit{
		{Old: &endpoint.Record{Name: "a-www", Type: "TXT", Values: []string{"ours"}}, Ownership: true},
		{New: &endpoint.Record{Name: "www", Type: "CNAME", Values: []string{"lb"}}},
		{Old: &endpoint.Record{Name: "www", Type: "A", Values: []string{"192.0.2.1"}}},
		{New: &endpoint.Record{Name: "cname-www", Type: "TXT", Values: []string{"ours"}}, Ownership: true},
	}}
}

func newWriter(options Options, apply func(context.Context, endpoint.Edit) error) (*Writer, *mirror.Mirror) {
	m := mirror.New("", "")
	options.OnWritten = func(string) {}
	return New(stepwise{apply: apply}, call.NewCaller(func(call.Operation, time.Duration, error) {}), m, options), m
}

func TestOwnershipRecordsGoFirstInAndLastOut(t *testing.T) {
	var steps []string
	w, _ := newWriter(Options{}, func(_ context.Context, edit endpoint.Edit) error {
		steps = append(steps, edit.Key().Name+" "+edit.Key().Type)
		return nil
	})
	require.Nil(t, w.Write(t.Context(), []endpoint.Change{changeOfType()}))
	assert.Equal(t, []string{"cname-www TXT", "www A", "www CNAME", "a-www TXT"}, steps)
}

func TestOnlyConfirmedStepsEnterTheMirror(t *testing.T) {
	w, m := newWriter(Options{}, func(_ context.Context, edit endpoint.Edit) error {
		if edit.Key().Type == "CNAME" {
			return provider.Rejected(errors.New("no"))
		}
		return nil
	})
	change := changeOfType()
	failure := w.Write(t.Context(), []endpoint.Change{change})
	require.NotNil(t, failure)
	assert.Equal(t, plan.PhasePut, failure.Phase)
	assert.True(t, m.Has("cname-www"))
	assert.False(t, m.Has("www"))

	unfinished := NewUnfinished(m)
	unfinished.Add(&change)
	assert.True(t, unfinished.Gap("www", false))
	m.Apply(change.Edits[1])
	unfinished.Confirm("www")
	assert.Empty(t, unfinished.Attempted("www"))
}

func TestADryRunNeverReachesTheZone(t *testing.T) {
	for mode, inMirror := range map[Mode]bool{Simulated: true, Discarded: false} {
		w, m := newWriter(Options{Mode: mode}, func(context.Context, endpoint.Edit) error { return errors.New("written") })
		assert.Nil(t, w.Write(t.Context(), []endpoint.Change{changeOfType()}))
		assert.Equal(t, inMirror, m.Has("www"))
	}
}

type fixedLease time.Time

func (l fixedLease) Until() time.Time { return time.Time(l) }

func TestAWriteEndsWithTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		until := time.Now().Add(7 * time.Second)
		w, _ := newWriter(Options{Lease: fixedLease(until)}, func(ctx context.Context, _ endpoint.Edit) error {
			<-ctx.Done()
			return ctx.Err()
		})
		assert.Equal(t, &Failure{Err: ErrLeaseOver}, w.Write(t.Context(), []endpoint.Change{changeOfType()}))
		assert.Equal(t, until, time.Now())
		assert.Equal(t, &Failure{Err: ErrLeaseOver, Clean: true}, w.Write(t.Context(), []endpoint.Change{changeOfType()}))
	})
}

func TestBatchesAreSmallWhileNothingNeedsAWrite(t *testing.T) {
	now := time.Unix(1000, 0)
	var size BatchSize
	size.NothingToSend(1)
	assert.Equal(t, MaxBatch, size.Next(now), "one name says nothing about a bulk change that follows")
	size.NothingToSend(MaxBatch)
	assert.Equal(t, quietBatch, size.Next(now))
	size.Sent(1, 1)
	assert.Equal(t, MaxBatch, size.Next(now))
}

func TestTheFirstBatchIsSmallOnlyInALargeZoneThatHasItsNames(t *testing.T) {
	first := func(inLine, inZone int) int {
		var size BatchSize
		size.Swept(inLine, inZone)
		return size.Next(time.Unix(1000, 0))
	}
	assert.Equal(t, quietBatch, first(10_000, 20_000))
	assert.Equal(t, MaxBatch, first(10_000, 2), "a first sync")
	assert.Equal(t, MaxBatch, first(MaxBatch, 20_000), "all fit into one call")
}

func TestBatchesStaySmallForAWhileAfterATimeout(t *testing.T) {
	now := time.Unix(1000, 0)
	var size BatchSize
	assert.Equal(t, MaxBatch, size.Next(now))
	size.Sent(80, MaxBatch)
	assert.Equal(t, 91, size.Next(now))
	size.TimedOut(80, now)
	size.Sent(20, 20)
	assert.Equal(t, 20, size.Next(now))
	assert.Greater(t, size.Next(now.Add(ceilingLife)), 91)
}
