package leader

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/rest"
)

// store holds one Lease under optimistic locking.
type store struct {
	sync.Mutex
	lease   *v1.Lease
	version int
}

// link is one replica's way to the store. While err or status is set, every request fails with it.
type link struct {
	*store
	err    error
	status int
}

func (l *link) fail(err error) {
	l.Lock()
	defer l.Unlock()
	l.err = err
}

func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	l.Lock()
	defer l.Unlock()
	if l.err != nil {
		return nil, l.err
	}
	var sent v1.Lease
	if request.Method != http.MethodGet {
		if err := json.NewDecoder(request.Body).Decode(&sent); err != nil {
			return nil, err
		}
	}
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	switch {
	case l.status != 0:
		reply.WriteHeader(l.status)
	case l.lease == nil && request.Method != http.MethodPost:
		reply.WriteHeader(http.StatusNotFound)
	case request.Method == http.MethodGet:
		_ = json.NewEncoder(reply).Encode(l.lease)
	case l.lease != nil && l.lease.ResourceVersion != sent.ResourceVersion:
		reply.WriteHeader(http.StatusConflict)
	default:
		l.version++
		sent.ResourceVersion, l.lease = strconv.Itoa(l.version), &sent
		_ = json.NewEncoder(reply).Encode(l.lease)
	}
	return reply.Result(), nil
}

func elector(t *testing.T, l *link, release bool) *Elector {
	log, _ := test.NewNullLogger()
	e, err := New(&rest.Config{Host: "http://127.0.0.1", Transport: l}, Options{
		Namespace: "dns", Name: "hostmaster", ReleaseOnCancel: release,
		LeaseDuration: 35 * time.Second, RenewDeadline: 30 * time.Second, RetryPeriod: 5 * time.Second,
	}, log)
	require.NoError(t, err)
	return e
}

func start(t *testing.T, l *link, release bool) (e *Elector, stop func()) {
	e = elector(t, l, release)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, e.Run(ctx)) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	synctest.Wait()
	return e, stop
}

func TestUntilFollowsEachRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		toStore := &link{store: &store{}}
		e, _ := start(t, toStore, true)
		<-e.Changed()
		for range 120 {
			time.Sleep(time.Second)
			left := time.Until(e.Until())
			require.True(t, left >= 25*time.Second && left <= 30*time.Second, left)
		}
		assert.Empty(t, e.Changed(), "a renewal is no change")

		toStore.fail(errors.New("no route"))
		synctest.Wait()
		last := e.Until()
		time.Sleep(20 * time.Second)
		assert.Equal(t, last, e.Until(), "a failed renewal neither extends nor ends the time")
	})
}

// askingLog asks for the lease's time while a line is being written.
type askingLog struct {
	elector *Elector
	seen    chan time.Time
}

func (l askingLog) Write(line []byte) (int, error) {
	l.seen <- l.elector.Until()
	return len(line), nil
}

func TestUntilDoesNotWaitForTheLog(t *testing.T) {
	e := elector(t, &link{store: &store{}}, true)
	out, log := askingLog{e, make(chan time.Time, 1)}, logrus.New()
	log.SetOutput(out)
	e.log = log
	require.NoError(t, e.try(t.Context()))
	assert.NotZero(t, <-out.seen)
}

func TestACutOffLeaderStopsFirstAndCampaignsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := &store{}
		toFirst := &link{store: shared}
		first, _ := start(t, toFirst, true)
		second, stopSecond := start(t, &link{store: shared}, true)
		<-first.Changed()
		assert.Equal(t, time.Now().Add(30*time.Second), first.Until())
		assert.Zero(t, second.Until())

		toFirst.fail(errors.New("no route"))
		<-second.Changed()
		assert.True(t, second.Leading())
		assert.False(t, first.Leading())
		<-first.Changed()
		assert.Zero(t, first.Until())

		toFirst.fail(nil)
		time.Sleep(time.Minute)
		assert.False(t, first.Leading())
		stopSecond()
		<-first.Changed()
		assert.True(t, first.Leading())
	})
}

func TestReleaseSparesTheWait(t *testing.T) {
	for _, release := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			shared := &store{}
			first, stop := start(t, &link{store: shared}, release)
			second, _ := start(t, &link{store: shared}, release)
			stop()
			assert.False(t, first.Leading())
			time.Sleep(15 * time.Second)
			assert.Equal(t, release, second.Leading())
		})
	}
}

func TestAFormerLeaderLeavesItsSuccessorsLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := &store{}
		_, stop := start(t, &link{store: shared}, true)
		shared.Lock()
		shared.lease.Spec.HolderIdentity = new("successor")
		shared.Unlock()
		stop()
		assert.Equal(t, "successor", *shared.lease.Spec.HolderIdentity)
	})
}

func TestDeletingTheLeaseMakesNoSecondLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := &store{}
		toFirst := &link{store: shared}
		first, _ := start(t, toFirst, true)
		second, _ := start(t, &link{store: shared}, true)
		toFirst.fail(errors.New("no route"))
		shared.Lock()
		shared.lease = nil
		shared.Unlock()
		<-second.Changed()
		assert.False(t, first.Leading())
	})
}

func TestAMissingRightEndsTheStart(t *testing.T) {
	err := elector(t, &link{store: &store{}, status: http.StatusForbidden}, true).Run(t.Context())
	assert.ErrorContains(t, err, "get, create and update the Lease dns/hostmaster")
}
