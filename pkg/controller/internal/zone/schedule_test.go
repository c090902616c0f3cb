package zone

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/recovery"
)

func TestWhichTaskComesFirst(t *testing.T) {
	retry := recovery.Outlook{Ready: true, Urgency: recovery.Paced}
	fresh := queue.Counts{InLine: 1}
	for title, c := range map[string]struct {
		at          situation
		sinceListed time.Duration
		want        task
	}{
		"nothing to do":                 {want: taskNone},
		"a fresh change before a retry": {at: situation{queue: fresh, retries: retry}, want: taskSync},
		"and before a retry's listing":  {at: situation{queue: fresh, retries: recovery.Outlook{NeedsListing: true}}, want: taskSync},
		"an outage before all":          {at: situation{queue: fresh, retries: recovery.Outlook{Ready: true, Urgency: recovery.Outage}}, want: taskRetry},
		"a retry on an old listing":     {at: situation{retries: retry, listsToWrite: true}, want: taskListForRetry},
		"a change before a check":       {at: situation{queue: fresh}, sinceListed: 90 * time.Second, want: taskSync},
		"but not for ever":              {at: situation{queue: fresh}, sinceListed: 3 * time.Minute, want: taskCheck},
	} {
		t.Run(title, func(t *testing.T) {
			listedAt := time.Unix(1000, 0)
			s := newSchedule(&Settings{Interval: time.Minute, ListInterval: 5 * time.Second})
			s.listed(listedAt)
			c.at.now = listedAt.Add(c.sinceListed)
			c.at.state = Running
			chosen, _ := s.choose(c.at)
			assert.Equal(t, c.want, chosen)
		})
	}
}

func TestListingsForRetriesUseNoTurnOfAFreshChange(t *testing.T) {
	now := time.Unix(1000, 0)
	s := newSchedule(&Settings{Interval: time.Minute, ListInterval: 5 * time.Second})
	s.listed(now)
	s.retryListings.ReserveN(now, retryBurst)
	at := situation{now: now, state: Running, retries: recovery.Outlook{NeedsListing: true}}

	chosen, wakeAt := s.choose(at)
	assert.Equal(t, taskNone, chosen)
	assert.Equal(t, now.Add(retryListInterval), wakeAt)

	at.queue.Parked = 1
	chosen, _ = s.choose(at)
	assert.Equal(t, taskListForFresh, chosen)
}
