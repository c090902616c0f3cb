package zone

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestARestGrowsOnlyWhileChangesKeepComing(t *testing.T) {
	const claimants = 10_000
	now := time.Unix(1000, 0)
	r := rests{}
	// change returns the milliseconds that a change waits that comes some time after the last plan.
	change := func(after time.Duration) int64 {
		var waited time.Duration
		now = now.Add(after)
		if until, held := r.hold("www", now); held {
			waited = until.Sub(now)
			now = until
		}
		r.planned("www", claimants, now)
		return waited.Milliseconds()
	}
	for range 5 {
		assert.Zero(t, change(60*time.Millisecond))
	}
	var waits []int64
	for range 7 {
		waits = append(waits, change(0))
	}
	assert.Equal(t, []int64{50, 100, 200, 400, 800, 1000, 1000}, waits)
	assert.Zero(t, change(time.Second))
	assert.Zero(t, change(60*time.Millisecond))
}

func TestOnlyCrowdedNamesRest(t *testing.T) {
	now := time.Unix(1000, 0)
	r := rests{}
	r.planned("gone", crowd, now)
	r.planned("www", crowd, now.Add(time.Second))
	r.planned("www", crowd-1, now.Add(time.Second))
	assert.Empty(t, r)
}
