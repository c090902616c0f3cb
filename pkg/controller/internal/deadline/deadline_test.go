package deadline

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestKeysFallDueInOrderAndOnce(t *testing.T) {
	start := time.Unix(1000, 0)
	var set Set[string]
	set.Put("late", start.Add(3*time.Second))
	set.Put("moved", start.Add(time.Hour))
	set.Put("cancelled", start)
	set.Put("moved", start.Add(time.Second))
	set.Put("future", start.Add(time.Minute))
	set.Cancel("cancelled")

	var due []string
	for key, ok := set.PopDue(start.Add(3 * time.Second)); ok; key, ok = set.PopDue(start.Add(3 * time.Second)) {
		due = append(due, key)
	}
	assert.Equal(t, []string{"moved", "late"}, due)
	assert.Equal(t, start.Add(time.Minute), set.Next())
}

func TestAZeroTimeIsNoDeadline(t *testing.T) {
	soon := time.Unix(1000, 0)
	assert.Equal(t, soon, Earliest(time.Time{}, soon.Add(time.Second), soon))
	assert.Zero(t, Earliest(time.Time{}))
}
