package queue

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func take(q *Queue, n int) []string {
	var names []string
	for _, entry := range q.Take(n) {
		names = append(names, entry.Name)
		q.Done(entry.Name)
	}
	return names
}

func TestNamesAreTakenFromEachEndInTurn(t *testing.T) {
	var q Queue
	for _, name := range []string{"a", "b", "c", "a", "d", "e"} {
		q.Add(name, Cause{})
	}
	assert.Equal(t, []string{"e", "d"}, take(&q, 2))
	assert.Equal(t, []string{"a", "b"}, take(&q, 2))
	assert.Equal(t, []string{"c"}, take(&q, 2))
	assert.Zero(t, q.Counts().All)
}

func TestANameThatChangesWhileItIsTakenComesOnceMore(t *testing.T) {
	var q Queue
	q.Add("a", Cause{Unwitnessed: true, Listing: 1})
	taken := q.Take(1)
	q.Add("a", Cause{ClaimChanged: true, Listing: 2})
	assert.True(t, q.Waiting("a"))
	q.PutBack(taken)
	assert.Equal(t, Counts{All: 1, InLine: 1, Unwitnessed: 1, Added: 2}, q.Counts())
	assert.Equal(t, []Entry{{Name: "a", Cause: Cause{Unwitnessed: true, ClaimChanged: true, Listing: 1}}}, q.Take(2))
}

func TestParkedAndDelayedNamesWait(t *testing.T) {
	var q Queue
	until := time.Unix(1000, 0)
	q.Add("delayed", Cause{})
	q.Add("parked", Cause{})
	taken := q.Take(2)
	q.Park(taken[0])
	q.Delay(taken[1], until)
	q.Add("parked", Cause{})
	assert.Equal(t, until, q.Advance(until.Add(-time.Second)))
	assert.Empty(t, take(&q, 2))
	assert.True(t, q.Has("parked"))

	q.Unpark()
	assert.Equal(t, []string{"parked"}, take(&q, 2))
	q.Advance(until)
	assert.Equal(t, []string{"delayed"}, take(&q, 2))
}

func TestTheBacklogIsHandedOutOnceAndBehindFreshNames(t *testing.T) {
	var q Queue
	for _, name := range []string{"d", "b", "a", "c", "b", "e"} {
		q.AddToBacklog(name, Cause{Unwitnessed: true})
	}
	q.Add("fresh", Cause{ClaimChanged: true})
	q.Add("b", Cause{ClaimChanged: true})
	assert.True(t, q.Has("c"))
	assert.False(t, q.Has("f"))

	assert.Equal(t, []string{"b"}, take(&q, 1))
	assert.Equal(t, []string{"a"}, take(&q, 1))
	assert.Equal(t, []string{"fresh"}, take(&q, 1))
	// The name is planned again for the backlog's cause, which the guard waits for.
	assert.Equal(t, []string{"b", "c", "d"}, take(&q, 3))
	assert.Equal(t, 1, q.Counts().Unwitnessed)
	assert.Equal(t, []string{"e"}, take(&q, 3))
	assert.Zero(t, q.Counts().All)
}

func TestTheBacklogKeepsFewRepeats(t *testing.T) {
	const names = 1000
	var q Queue
	for i := range 5 * names {
		q.AddToBacklog(strconv.Itoa(i%names), Cause{Unwitnessed: true})
		assert.LessOrEqual(t, q.Counts().All, 2*names)
	}
	assert.Len(t, take(&q, 5*names), names)
}

func TestAWaitingNameTakesOnTheCauseOfTheBacklog(t *testing.T) {
	var q Queue
	q.AddToBacklog("a", Cause{Unwitnessed: true})
	q.Add("a", Cause{ClaimChanged: true})
	assert.Equal(t, []Entry{{Name: "a", Cause: Cause{ClaimChanged: true, Unwitnessed: true}}}, q.Take(2))
}
