package controller_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// entries returns the claim of crd/shop/extra on sets such as "www A 192.0.2.1". The value "?" is a bad one.
func entries(generation uint32, sets ...string) *endpoint.Claim {
	c := &endpoint.Claim{Resource: "crd/shop/extra", Generation: generation}
	for _, set := range sets {
		fields := strings.SplitN(set, " ", 3)
		record := endpoint.ClaimedRecord{Name: fields[0] + ".example.com", Type: fields[1], Values: fields[2:]}
		if fields[2] == "?" {
			record.Values = nil
			record.Problem = "it is bad"
		}
		c.Records = append(c.Records, record)
	}
	return c
}

// listen has the rig read DNSEndpoints. The function returns the verdicts since its last call, as "GENERATION REASON".
func (r *rig) listen() func() []string {
	var mu sync.Mutex
	var heard []string
	r.opts.Kinds = []string{"crd", "ingress"}
	r.opts.OnVerdict = func(v controller.Verdict) {
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, strings.TrimSpace(fmt.Sprint(v.Generation, " ", v.Reason)))
	}
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		taken := heard
		heard = nil
		return taken
	}
}

func TestVerdictFollowsTheWrite(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		tell := r.opts.OnVerdict
		var published []string
		r.opts.OnVerdict = func(v controller.Verdict) {
			published = r.zone.lines(false)
			tell(v)
		}
		r.run()
		r.put("shop/web", "web", "192.0.2.9")
		r.apply(entries(1, "a A 192.0.2.1", "b A 192.0.2.2"))
		assert.Equal(t, []string{"1"}, heard(), "an Ingress has no generation to tell of")
		assert.Len(t, published, 3)

		r.apply(entries(2, "a A 192.0.2.1", "b A 192.0.2.2"))
		assert.Equal(t, []string{"2"}, heard(), "it needed no write")

		r.apply(entries(3, "a A 192.0.2.1"))
		r.apply(entries(4, "a A 192.0.2.3"))
		assert.Empty(t, heard(), "b is still there")
		r.wait(r.opts.DeletionDelay + time.Second)
		assert.Equal(t, []string{"4"}, heard())
		assert.Len(t, published, 2)

		r.wait(time.Hour)
		assert.Empty(t, heard())
		r.source.set("crd/shop/extra", nil, true)
		r.wait(time.Second)
		assert.Equal(t, []string{"0"}, heard())
	})
}

func TestVerdictGivesTheReason(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		r.zone.put("taken.example.com A 203.0.113.1")
		r.run()
		elsewhere := entries(4, "a A 192.0.2.1")
		elsewhere.Records[0].Name = "a.example.net"
		for _, c := range []*endpoint.Claim{entries(1, "taken A 192.0.2.1"), entries(2, "a A ?"), entries(3, "b MX 10 mx.example.com"), elsewhere} {
			r.apply(c)
		}
		assert.Equal(t, []string{"1 NotOwned", "2 Invalid", "3 UnsupportedType", "4 NoZone"}, heard())

		r.addZone("example.net")
		r.wait(3 * r.opts.Interval)
		assert.Equal(t, []string{"4"}, heard())
	})
}

func TestVerdictWaitsForAZoneThatIsDown(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		r.run()
		r.zone.with(func() { r.zone.down = errors.New("connection refused") })
		r.apply(entries(1, "a A 192.0.2.1"))
		r.wait(time.Minute)
		assert.NotContains(t, heard(), "1")
		r.zone.with(func() { r.zone.down = nil })
		r.wait(10 * time.Minute)
		assert.Equal(t, []string{"1"}, heard())
	})
}

func TestVerdictWaitsForWhatWasGivenUpBeforeTheStart(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		r.apply(entries(1, "a A 192.0.2.1", "b A 192.0.2.2"))
		require.NoError(t, r.once())
		assert.Equal(t, []string{"1"}, heard())

		r.apply(entries(2, "a A 192.0.2.1"))
		r.run()
		assert.Empty(t, heard())
		r.wait(time.Minute)
		r.want("a.example.com A 192.0.2.1")
		assert.Equal(t, []string{"2"}, heard())
	})
}

func TestNoVerdictOnWhatIsReadyAtTheStart(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		acknowledged := func(how endpoint.Acknowledgement) *endpoint.Claim {
			c := entries(1, "a A 192.0.2.1")
			c.Acknowledged = how
			return c
		}
		r.apply(acknowledged(endpoint.AcknowledgedReady))
		r.run()
		r.want("a.example.com A 192.0.2.1")
		assert.Empty(t, heard())

		// Someone else clears the status again and again, which must not start a fight.
		for range 3 {
			r.apply(acknowledged(endpoint.NotAcknowledged))
			r.apply(acknowledged(endpoint.AcknowledgedReady))
		}
		assert.Equal(t, []string{"1"}, heard())
	})
}

func TestVerdictOnWhatTheStartCouldNotWrite(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		r.zone.with(func() { r.zone.down = errors.New("connection refused") })
		ready := entries(1, "a A 192.0.2.1")
		ready.Acknowledged = endpoint.AcknowledgedReady
		r.apply(ready)
		r.run()
		r.wait(time.Minute)
		assert.Equal(t, []string{"1 ZoneUnavailable"}, heard())

		r.zone.with(func() { r.zone.down = nil })
		r.wait(10 * time.Minute)
		r.want("a.example.com A 192.0.2.1")
		assert.Equal(t, []string{"1"}, heard())
	})
}

func TestVerdictsAreRepeatedOnRequest(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		r.apply(entries(1, "a A 192.0.2.1"))
		r.run()
		assert.Equal(t, []string{"1"}, heard())
		r.controller.RepeatVerdicts()
		r.wait(time.Second)
		assert.Equal(t, []string{"1"}, heard())
	})
}

type standby struct{}

func (standby) Until() time.Time         { return time.Time{} }
func (standby) Changed() <-chan struct{} { return nil }

func TestNoVerdictFromWhoDoesNotPublish(t *testing.T) {
	otherDomain, err := endpoint.NewDomainFilter([]string{"other.example.com"}, nil)
	require.NoError(t, err)
	for name, change := range map[string]func(*controller.Options){
		"dry run":      func(o *controller.Options) { o.DryRun = true },
		"standby":      func(o *controller.Options) { o.Lease = standby{} },
		"other domain": func(o *controller.Options) { o.Filter = otherDomain },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, r *rig) {
				heard := r.listen()
				change(&r.opts)
				r.run()
				r.apply(entries(1, "a A 192.0.2.1"))
				r.wait(time.Hour)
				assert.Empty(t, heard())
			})
		})
	}
}

func TestUnclearEntryKeepsItsRecords(t *testing.T) {
	all := []string{"a.example.com A 192.0.2.1", "a.example.com AAAA 2001:db8::1", "b.example.com A 192.0.2.2"}
	for _, test := range []struct {
		unclear string
		want    []string
	}{{"a.example.com", all[:2]}, {endpoint.AnyName, all}} {
		scenario(t, func(_ *testing.T, r *rig) {
			r.listen()
			r.run()
			r.apply(entries(1, "a A 192.0.2.1", "a AAAA 2001:db8::1", "b A 192.0.2.2"))
			slip := entries(2, "a A 192.0.2.1", "a UNKNOWN ?")
			slip.SetExtras(endpoint.Extras{Unclear: []string{test.unclear}})
			r.apply(slip)
			r.wait(2 * time.Hour)
			r.want(test.want...)
			r.run()
			r.wait(2 * time.Hour)
			r.want(test.want...)

			r.apply(entries(3, "a A 192.0.2.1"))
			r.wait(time.Minute)
			r.want(all[0])
		})
	}
}

func TestReverseRecords(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		heard := r.listen()
		r.opts.CreatePTR = true
		r.opts.RecordTypes = []string{"A", "AAAA", "PTR"}
		reverse := r.addZone("2.0.192.in-addr.arpa")
		reverse.info.RecordTypes = []string{"A", "AAAA", "CNAME", "PTR"}
		want := func(lines ...string) {
			t.Helper()
			r.wait(time.Minute)
			got := reverse.lines(false)
			for i := range got {
				got[i] = strings.NewReplacer(".2.0.192.in-addr.arpa PTR", "", ".example.com", "", ",", " ").Replace(got[i])
			}
			require.ElementsMatch(t, lines, got)
		}
		optedOut := claim("shop/quiet", "quiet", "192.0.2.1")
		optedOut.SetExtras(endpoint.Extras{Properties: endpoint.ProviderSpecific{{Name: "record-type", Value: "none"}}})
		r.run()
		r.apply(optedOut)
		r.put("shop/web", "web *.web", "192.0.2.1")
		r.put("blog/web", "blog", "192.0.2.1 192.0.2.2")
		r.apply(entries(1, "nas A 192.0.2.1", "nas AAAA 2001:db8::1"))
		want("1 blog nas web", "2 blog")
		assert.Equal(t, []string{"1"}, heard(), "an address without a reverse zone is no problem")
		assert.False(t, slices.ContainsFunc(r.controller.Problems(), func(p controller.Report) bool { return !p.Problem.Expected }))

		r.remove("shop/web")
		r.apply(entries(2, "nas A ?"))
		r.put("blog/web", "blog", "")
		want("1 blog nas", "2 blog")
		r.wait(r.opts.EmptyTargetGrace)
		want("1 nas")

		r.put("blog/web", "blog", "192.0.2.3")
		r.apply(entries(3, "nas A 192.0.2.3"))
		want("3 blog nas")
	})
}

func TestReverseRecordOnRequest(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		asking := claim("shop/web", "web", "192.0.2.1")
		asking.SetExtras(endpoint.Extras{Properties: endpoint.ProviderSpecific{{Name: "record-type", Value: "ptr"}}})
		reverse := r.addZone("2.0.192.in-addr.arpa")
		reverse.info.RecordTypes = []string{"A", "AAAA", "CNAME", "PTR"}
		r.apply(asking)
		r.put("blog/web", "blog", "192.0.2.1")
		require.NoError(t, r.once())
		assert.Empty(t, reverse.lines(false))
		assert.Contains(t, r.controller.Problems()[0].Problem.Message, "--managed-record-types=PTR")

		r.opts.RecordTypes = []string{"A", "PTR"}
		require.NoError(t, r.once())
		assert.Equal(t, []string{"1.2.0.192.in-addr.arpa PTR web.example.com"}, reverse.lines(false))
	})
}
