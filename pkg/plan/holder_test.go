package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// stale is a published name whose ownership record names an object that is gone.
const stale = "x.test A 10.0.0.1; a-x.test TXT us:n/gone; "

func TestHolder(t *testing.T) {
	runCases(t, []planCase{
		{"a stale ownership record keeps the name in its namespace", "x.test",
			stale + "x.test <- m/b 10.0.0.1; x.test <- n/a 10.0.0.2", "~a-x.test TXT; ~x.test A 10.0.0.2; NameTaken m/b", nil},
		{"within that namespace the published one stays", "x.test",
			stale + "x.test <- n/b 10.0.0.2 class=internal; x.test <- n/a 10.0.0.1", "NameTaken n/b", nil},
		{"an object there without an address takes nothing", "x.test", stale + "x.test <- n/b paused; x.test <- m/a 10.0.0.2",
			"~a-x.test TXT; ~x.test A 10.0.0.2", nil},
		{"the holder until now beats an older one", "x.test",
			stale + "x.test <- n/b 10.0.0.1; x.test <- m/a 10.0.0.2 held", "~a-x.test TXT; ~x.test A 10.0.0.2; NameTaken n/b", nil},
		{"the ownership record beats the holder until now", "x.test", ours + "x.test <- m/b 10.0.0.2 held; x.test <- n/a 10.0.0.1", "NameTaken m/b", nil},
	})
}

func TestPooling(t *testing.T) {
	const cname = "x.test CNAME edge.net; cname-x.test TXT us:n/a; "
	runCases(t, []planCase{
		{"a status does not displace a chosen CNAME", "x.test", cname + "x.test <- n/a edge.net explicit; x.test <- n/b 10.0.0.2", "NameTaken n/b", nil},
		{"a status does not join chosen addresses", "x.test", ours + "x.test <- n/a 10.0.0.1 explicit; x.test <- n/b 10.0.0.2", "NameTaken n/b", nil},
		{"nor does it when all merge", "x.test", ours + "x.test <- n/a 10.0.0.1 explicit; x.test <- m/b 10.0.0.2", "NameTaken m/b", merge},
		{"chosen addresses pool", "x.test", ours + "x.test <- n/a 10.0.0.1 explicit; x.test <- n/b 10.0.0.2 explicit", "~x.test A 10.0.0.1 10.0.0.2", nil},
		{"addresses beat a host name from a status", "x.test", cname + "x.test <- n/a edge.net; x.test <- n/b 10.0.0.2",
			"+a-x.test TXT; -x.test CNAME; +x.test A 10.0.0.2; -cname-x.test TXT; NameTaken n/a", nil},
		{"kinds do not pool", "x.test", ours + "x.test <- n/a 10.0.0.1; x.test <- httproute/n/a 10.0.0.2", "NameTaken httproute/n/a", nil},
		{"kinds do not merge", "x.test", ours + "x.test <- n/a 10.0.0.1; x.test <- httproute/n/a 10.0.0.2", "NameTaken httproute/n/a", merge},
		{"classes do not pool", "x.test", ours + "x.test <- n/a 10.0.0.1; x.test <- n/b 10.0.0.2 class=internal", "NameTaken n/b", nil},
	})
}

func TestHandOverBetweenKinds(t *testing.T) {
	runCases(t, []planCase{
		{"in one update", "x.test", ours + "x.test <- n/a 10.0.0.1 left; x.test <- httproute/n/a 10.0.0.2", "~a-x.test TXT; ~x.test A 10.0.0.2", nil},
		{"with a change of type", "x.test", ours + "x.test <- httproute/n/a lb.net", "+cname-x.test TXT; -x.test A; +x.test CNAME lb.net; -a-x.test TXT", nil},
		{"unwitnessed, at the same address", "x.test", ours + "x.test <- httproute/n/a 10.0.0.1", "~a-x.test TXT", nil},
	})
}

func TestTheDefaultOwnerSparesOtherClusters(t *testing.T) {
	const theirs = "x.test A 10.0.0.1; a-x.test TXT default:prod/web; "
	shared := config(registry.Config{})
	runCases(t, []planCase{
		{"an unknown object and other targets", "x.test", theirs + "x.test <- n/a 10.0.0.2", "SharedOwner n/a", shared},
		{"an object without an address gains nothing", "x.test", theirs + "x.test <- n/b unknown; x.test <- n/a 10.0.0.2", "NoAddress n/b; SharedOwner n/a", shared},
		{"one of our targets", "x.test", theirs + "x.test <- n/a 10.0.0.1 10.0.0.2", "~a-x.test TXT; ~x.test A 10.0.0.1 10.0.0.2", shared},
		{"a target that was ours", "x.test", theirs + "x.test <- n/a 10.0.0.2 held", "~a-x.test TXT; ~x.test A 10.0.0.2", shared},
		{"a known object", "x.test", theirs + "y.test <- prod/web 10.0.0.1; x.test <- n/a 10.0.0.2", "~a-x.test TXT; ~x.test A 10.0.0.2", shared},
		{"an object that just left", "x.test", theirs + "x.test <- prod/web 10.0.0.3 left; x.test <- n/a 10.0.0.2", "~a-x.test TXT; ~x.test A 10.0.0.2", shared},
		{"adoption", "x.test", theirs + "x.test <- n/a 10.0.0.2", "~a-x.test TXT", all(shared, adopt)},
	})
}

func TestTheHolderIsLearnedOnlyWhereTheOwnershipRecordDoesNotNameIt(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	learned := func(text string) (held []string) {
		for _, c := range planner.Draft(newZone(planner.Registry, text), plan.Request{Name: "x.test"}).Learned {
			held = append(held, fmt.Sprint(c.Resource, " ", c.Held))
		}
		return held
	}
	assert.Equal(t, []string{"ingress/n/a true"}, learned(stale+"x.test <- n/a 10.0.0.1"))
	assert.Empty(t, learned(stale+"x.test <- n/a 10.0.0.1 held"))
	assert.Empty(t, learned(ours+"x.test <- n/a 10.0.0.1"))
	assert.Empty(t, learned("x.test <- n/a 10.0.0.1"))
}

func TestMessagesShowNothingOfOthers(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	for _, text := range []string{"x.test CNAME secret.net", "x.test A 10.0.0.1; a-x.test TXT secret:m/b"} {
		result := planName(planner, newZone(planner.Registry, text+"; x.test <- n/a 10.0.0.2"), plan.Request{Name: "x.test"})
		require.Len(t, result.Problems, 1)
		assert.NotContains(t, result.Problems[0].Message, "secret")
		assert.Contains(t, result.Problems[0].Detail, "secret")
	}
}

func TestAKindThatCannotBeReadIsNamedAsSuch(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	zone := newZone(planner.Registry, "x.test A 10.0.0.1; a-x.test TXT us:service/n/a; x.test <- n/a 10.0.0.2")
	message := func() string { return planName(planner, zone, plan.Request{Name: "x.test"}).Problems[0].Message }
	assert.Contains(t, message(), "--source")
	planner.UnreadKinds = []string{"service"}
	assert.Contains(t, message(), "cannot be read")
	assert.Empty(t, planner.Owned(zone, "x.test"))
	assert.Equal(t, []plan.OwnedUnit{{Resource: "service/n/a"}}, planner.Unwatched(zone, "x.test"))
}

func BenchmarkPlan(b *testing.B) {
	crowd := func(format string, n int) string {
		lines := make([]string, n)
		for i := range lines {
			lines[i] = fmt.Sprintf(format, i)
		}
		return ours + strings.Join(lines, ";")
	}
	planner := newPlanner(registry.Config{OwnerID: "us"})
	for _, c := range []struct{ name, zone string }{
		{"new", "x.test <- n/a 10.0.0.1"},
		{"unchanged", ours + "x.test <- n/a 10.0.0.1"},
		{"300 claimants", crowd("x.test <- n/w%d 10.0.0.1", 300)},
		{"3000 claimants", crowd("x.test <- n/w%d 10.0.0.1", 3000)},
		{"3000 without an address", crowd("x.test <- n/w%d unknown", 3000)},
	} {
		zone := newZone(planner.Registry, c.zone)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				planName(planner, zone, plan.Request{Name: "x.test"})
			}
		})
	}
}
