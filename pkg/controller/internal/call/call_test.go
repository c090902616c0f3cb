package call

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func TestAListingMayTakeLongerThanOtherCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took := map[Operation]time.Duration{}
		caller := NewCaller(func(operation Operation, duration time.Duration, _ error) { took[operation] = duration })
		for _, operation := range []Operation{Apply, List} {
			err := caller.Do(t.Context(), operation, func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			})
			assert.True(t, IsTimeout(err))
		}
		assert.Equal(t, map[Operation]time.Duration{Apply: time.Minute, List: 10 * time.Minute}, took)
	})
}

func TestIsTimeout(t *testing.T) {
	assert.True(t, IsTimeout(fmt.Errorf("reading: %w", os.ErrDeadlineExceeded)))
	assert.False(t, IsTimeout(errors.New("500")))
}

func TestAnOutageWaitsAsLongAsTheServiceAsks(t *testing.T) {
	var outage Outage
	assert.Greater(t, outage.Add(provider.Throttled(errors.New("slow down"), time.Minute)), time.Minute)
	assert.False(t, outage.Hopeless(1), "a throttle is sat out")
	outage.Add(provider.Denied(errors.New("no")))
	assert.True(t, outage.Hopeless(10))
}
