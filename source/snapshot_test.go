package source_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// script is a Watcher that tells its first claims, and then what it is sent.
type script struct {
	first []*endpoint.Claim
	next  chan source.Update
}

func newScript(first ...*endpoint.Claim) *script {
	return &script{first: first, next: make(chan source.Update)}
}

func (s *script) Watch(ctx context.Context, update func(source.Update), synced func()) error {
	for _, claim := range s.first {
		update(source.Update{Resource: claim.Resource, Claim: claim})
	}
	synced()
	for {
		select {
		case <-ctx.Done():
			return nil
		case u, open := <-s.next:
			if !open {
				return errors.New("script over")
			}
			update(u)
		}
	}
}

func (s *script) send(resource string, claim *endpoint.Claim) {
	s.next <- source.Update{Resource: resource, Claim: claim, Witnessed: true}
	synctest.Wait()
}

const webResource = "ingress/shop/web"

func webClaim(names list, targets ...string) *endpoint.Claim {
	return &endpoint.Claim{Resource: webResource, Names: names, Targets: targets}
}

// A synctest bubble also fails if a goroutine outlives the context.
func TestEndpointsOutlastALostAddressForTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(webClaim(list{"a.test", "b.test"}, "192.0.2.1"))
		src := must(source.NewSource(t.Context(), s, source.Options{}))
		var calls atomic.Int32
		src.AddEventHandler(t.Context(), func() { calls.Add(1) })
		now := func() list { synctest.Wait(); return lines(must(src.Endpoints(t.Context()))) }

		s.send(webResource, webClaim(list{"a.test", "b.test"}))
		time.Sleep(50 * time.Minute)
		assert.Equal(t, list{"a.test A 192.0.2.1", "b.test A 192.0.2.1"}, now())
		s.send(webResource, webClaim(list{"a.test", "b.test"}, "192.0.2.2"))
		s.send(webResource, webClaim(list{"a.test", "b.test"}))
		time.Sleep(50 * time.Minute)
		s.send(webResource, webClaim(list{"a.test", "c.test"}))
		assert.Equal(t, list{"a.test A 192.0.2.2"}, now(), "the grace began anew, and covers only what is still wanted")

		before := calls.Load()
		time.Sleep(11 * time.Minute)
		assert.Empty(t, now(), "an edit does not prolong the grace")
		assert.Equal(t, before+1, calls.Load())
	})
}

func TestEndpointsOutlastAProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, logged := test.NewNullLogger()
		s := newScript(webClaim(list{"a.test"}, "192.0.2.1"))
		src := must(source.NewSource(t.Context(), s, source.Options{Log: log}))
		s.send(webResource, &endpoint.Claim{Resource: webResource, Problem: "a typo"})
		s.send(webResource, &endpoint.Claim{Resource: webResource, Problem: "a typo", TTL: 1})
		time.Sleep(100 * time.Hour)
		assert.Equal(t, list{"a.test A 192.0.2.1"}, lines(must(src.Endpoints(t.Context()))))
		require.Len(t, logged.AllEntries(), 1)
		assert.Contains(t, logged.LastEntry().Message, "a typo")

		s.send(webResource, nil)
		assert.Empty(t, must(src.Endpoints(t.Context())))
	})
}

func TestEndpointsNeverAnswerInPart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := &endpoint.Claim{Resource: "file/a.yaml", Problem: "cannot read a.yaml", Unreadable: true}
		s := newScript(broken, webClaim(list{"a.test"}, "192.0.2.1"))
		src := must(source.NewSource(t.Context(), s, source.Options{}))
		_, err := src.Endpoints(t.Context())
		require.ErrorContains(t, err, "a.yaml")

		s.send(broken.Resource, nil)
		s.send(broken.Resource, broken)
		assert.Len(t, must(src.Endpoints(t.Context())), 1, "what the file held is known by now")

		close(s.next)
		synctest.Wait()
		_, err = src.Endpoints(t.Context())
		require.ErrorContains(t, err, "script over")
		assert.ErrorContains(t, startError(t, src), "script over")
	})
}

func TestWhatASourceReturnsIsTheCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		claim := webClaim(list{"a.test"}, "192.0.2.1")
		claim.SetExtras(endpoint.Extras{Properties: endpoint.ProviderSpecific{{Name: "aws/weight", Value: "1"}}})
		want := claim.Endpoints()
		s := newScript(claim)
		src := must(source.NewSource(t.Context(), s, source.Options{}))
		src.AddEventHandler(t.Context(), func() { <-t.Context().Done() }) // a stuck handler delays nobody
		r := record(t, src)
		r.expect("found ingress/shop/web [a.test] [192.0.2.1]", "synced")

		r.claim(webResource).Targets[0] = "spoilt"
		got := must(src.Endpoints(t.Context()))[0]
		got.Targets[0], got.Labels["resource"], got.ProviderSpecific[0].Value = "spoilt", "spoilt", "spoilt"
		assert.Equal(t, want, must(src.Endpoints(t.Context())))

		s.send(webResource, nil)
		r.expect("seen ingress/shop/web gone")
	})
}

func TestNewIngressSource(t *testing.T) {
	c := sharedCluster(t)
	c.put(site("library/web", "www.test", "192.0.2.1", "2001:db8::1"))
	src, err := source.NewIngressSource(t.Context(), must(source.NewClient(c.Config)), source.Options{Namespaces: list{"library"}})
	require.NoError(t, err)
	assert.Equal(t, list{"www.test A 192.0.2.1", "www.test AAAA 2001:db8::1"}, lines(must(src.Endpoints(t.Context()))))

	_, err = source.NewIngressSource(t.Context(), must(source.NewClient(c.configFor("nobody"))), source.Options{})
	assert.ErrorContains(t, err, "cannot list")
}
