package claims

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

const (
	resource = "ingress/shop/web"
	name     = "www.example.com"
)

// timeline is a store with a clock.
type timeline struct {
	*Store
	now time.Time
}

func newTimeline() *timeline {
	return &timeline{Store: NewStore(Options{DeletionDelay: 10 * time.Second, EmptyTargetGrace: time.Hour}), now: time.Unix(1000, 0)}
}

func (l *timeline) set(claim *endpoint.Claim, witnessed bool) {
	l.Update(source.Update{Resource: resource, Claim: claim, Witnessed: witnessed}, l.now)
}

func (l *timeline) wait(d time.Duration) {
	l.now = l.now.Add(d)
	for found := true; found; {
		_, found = l.Expire(l.now)
	}
}

func (l *timeline) states() []state {
	var states []state
	for _, claimant := range l.Claimants(name) {
		states = append(states, stateOf(claimant))
	}
	return states
}

func claimOf(targets ...string) *endpoint.Claim {
	return &endpoint.Claim{Resource: resource, Names: []string{name}, Targets: targets}
}

func TestWhatBecomesOfAnActiveClaimant(t *testing.T) {
	renamed := claimOf()
	renamed.SetExtras(endpoint.Extras{SetIdentifier: "other"})
	noGrace := claimOf()
	noGrace.NoGrace = true
	for title, c := range map[string]struct {
		claim             *endpoint.Claim
		witnessed         bool
		atOnce, afterTime []state
	}{
		"deleted":                     {nil, true, []state{leaving}, []state{left}},
		"found gone":                  {nil, false, nil, nil},
		"without address":             {claimOf(), true, []state{addressless}, []state{lapsed}},
		"renamed and without address": {renamed, true, []state{addressless}, []state{lapsed}},
		"without address or grace":    {noGrace, true, []state{leaving}, []state{left}},
		"found without either":        {noGrace, false, []state{lapsed}, []state{lapsed}},
		"too broken to name it":       {&endpoint.Claim{Resource: resource, Problem: "a typo"}, true, []state{broken}, []state{broken}},
	} {
		t.Run(title, func(t *testing.T) {
			l := newTimeline()
			l.set(claimOf("192.0.2.1"), true)
			l.set(c.claim, c.witnessed)
			assert.Equal(t, c.atOnce, l.states())
			l.wait(time.Hour)
			assert.Equal(t, c.afterTime, l.states())
		})
	}
}

func TestAnEditDoesNotRestartTheGracePeriod(t *testing.T) {
	l := newTimeline()
	l.set(claimOf("192.0.2.1"), true)
	l.set(claimOf(), true)
	l.wait(59 * time.Minute)
	edited := claimOf()
	edited.TTL = 60
	l.set(edited, true)
	assert.Equal(t, endpoint.Targets{"192.0.2.1"}, l.Claimants(name)[0].Targets, "it keeps its last good claim")
	l.wait(time.Minute)
	assert.Equal(t, []state{lapsed}, l.states())
}

func TestEachFamilyHasItsOwnClaimant(t *testing.T) {
	a := endpoint.ClaimedRecord{Name: name, Type: "A", Values: []string{"192.0.2.1"}}
	aaaa := endpoint.ClaimedRecord{Name: name, Type: "AAAA", Values: []string{"2001:db8::1"}}
	mx := endpoint.ClaimedRecord{Name: name, Type: "MX", Values: []string{"10 mx.example.net"}}
	txt := endpoint.ClaimedRecord{Name: name, Type: "TXT", Values: []string{`"hello"`}}
	l := newTimeline()
	l.set(&endpoint.Claim{Resource: resource, Records: []endpoint.ClaimedRecord{a, aaaa, mx, txt}}, true)
	require.Equal(t, []state{active, active, active}, l.states())
	assert.Equal(t, endpoint.Targets{"192.0.2.1", "2001:db8::1"}, l.Claimants(name)[0].Targets)

	badMX := endpoint.ClaimedRecord{Name: name, Type: "MX", Problem: "no preference"}
	l.set(&endpoint.Claim{Resource: resource, Records: []endpoint.ClaimedRecord{a, badMX}}, true)
	assert.Equal(t, []state{active, broken, leaving}, l.states())
}

func TestWhatIsLearnedOfAChangedClaimantIsDropped(t *testing.T) {
	l := newTimeline()
	l.set(claimOf("192.0.2.1"), true)
	shown := l.Claimants(name)
	l.set(claimOf("192.0.2.2"), true)
	l.Learn(name, shown, []plan.Claimant{{Claim: shown[0].Claim, Proven: true}}, time.Now())
	assert.Equal(t, endpoint.Targets{"192.0.2.2"}, l.Claimants(name)[0].Targets)
}

func TestACanonicalClaimIsNotCopied(t *testing.T) {
	claim := claimOf("192.0.2.1")
	assert.Same(t, claim, Canonical(source.Update{Resource: resource, Claim: claim}).Claim)
}
