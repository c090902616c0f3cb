package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

func allTypes(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.Types = endpoint.RecordTypes() }

// runFamilyCases runs cases with every record type managed.
func runFamilyCases(t *testing.T, cases []planCase) {
	for i, c := range cases {
		cases[i].setup = allTypes
		if c.setup != nil {
			cases[i].setup = all(allTypes, c.setup)
		}
	}
	runCases(t, cases)
}

func releaseFamily(family endpoint.Family) setup {
	return func(_ *plan.Planner, r *plan.Request, _ *plan.Traits) { r.Release = []plan.Unit{{Family: family}} }
}

func TestFamilies(t *testing.T) {
	const (
		web    = ours + "x.test <- n/a 10.0.0.1; "
		mail   = "x.test MX 1+a.net; mx-x.test TXT us:crd/n/m; "
		wantMX = "x.test <-MX crd/n/m 1+a.net"
	)
	addressesOnly := func(_ *plan.Planner, _ *plan.Request, z *plan.Traits) { z.RecordTypes = nil }
	runFamilyCases(t, []planCase{
		{"each has its own holder", "x.test", web + wantMX, "+mx-x.test TXT; +x.test MX 1 a.net", nil},
		{"and its own owner", "x.test", "x.test A 10.0.0.1; a-x.test TXT them:n/a; " + wantMX, "+mx-x.test TXT; +x.test MX 1 a.net", nil},
		{"another owner's set", "x.test", "x.test MX 2+b.net; mx-x.test TXT them:crd/n/m; " + wantMX, "OtherOwner crd/n/m", nil},
		{"a hand-made set", "x.test", web + "x.test MX 2+b.net; " + wantMX, "NotOwned crd/n/m", nil},
		{"adoption", "x.test", "x.test MX 2+b.net; x.test A 10.0.0.1; " + wantMX, "+mx-x.test TXT", adopt},
		{"an untyped ownership record stands for addresses only", "x.test", "x.test A 10.0.0.1; x.test MX 1+a.net; x.test TXT us:n/a",
			"-x.test A; -x.test TXT", release},
		{"one family goes and the other stays", "x.test", web + mail + wantMX + " left", "-x.test MX; -mx-x.test TXT", nil},
		{"each waits for the guard by itself", "x.test", ours + strings.TrimSuffix(mail, "; "), "-x.test MX; -mx-x.test TXT; unwitnessed", releaseFamily("MX")},
		{"a stray", "x.test", "mx-x.test TXT us:crd/n/m", "unwitnessed stray MX", nil},
		{"a paused claim keeps its set", "x.test", mail + "x.test <-MX crd/n/m paused", "", releaseFamily("MX")},
		{"a pool", "x.test", mail + wantMX + "; x.test <-MX crd/n/o 2+b.net; x.test <-MX crd/m/p 3+c.net", "~x.test MX 1 a.net 2 b.net; NameTaken crd/m/p", nil},
		{"a DNAME does not pool", "x.test", "x.test <-DNAME crd/n/m b.net; x.test <-DNAME crd/n/o a.net", "+dname-x.test TXT; +x.test DNAME b.net; NameTaken crd/n/o", nil},
		{"a NodePort's SRV record", "_s._tcp.test", "_s._tcp.test <-SRV service/n/a 0+5+80+x.test", "+srv-_s._tcp.test TXT; +_s._tcp.test SRV 0 5 80 x.test", nil},

		{"a type that is not managed", "x.test", mail + "x.test <-MX crd/n/m 2+b.net", "UnmanagedType crd/n/m", onlyA},
		{"a type that the zone cannot carry", "x.test", wantMX, "UnsupportedType crd/n/m", addressesOnly},
		{"such a type is not deleted either", "x.test", mail + wantMX + " left", "", addressesOnly},

		{"the apex", "test", "test NS ns.net; test <-MX crd/n/m 1+a.net", "+fallback.test TXT; +test MX 1 a.net", nil},
		{"a type that ExternalDNS does not read back", "x.test", "x.test <-CAA crd/n/m 0+issue+ca", "+fallback.x.test TXT; +x.test CAA 0 issue ca", nil},
		{"ExternalDNS's record for such a type is honoured", "x.test", "x.test CAA 0+issue+ca; caa-x.test TXT us:crd/n/m; x.test <-CAA crd/n/m 0+issue+ca", "", nil},
		{"and moves with the next write", "x.test", "x.test CAA 0+issue+old; caa-x.test TXT us:crd/n/m; x.test <-CAA crd/n/m 0+issue+ca",
			"+fallback.x.test TXT; ~x.test CAA 0 issue ca; -caa-x.test TXT", nil},
		{"a host that is named like such a record", "https-x.test", "https-x.test A 10.0.0.1; https-x.test TXT us:n/a; https-x.test <- n/a 10.0.0.2",
			"+a-https-x.test TXT; ~https-x.test A 10.0.0.2", nil},
		{"a CNAME moves another family's ownership record", "mx-x.test", mail + wantMX + "; mx-x.test <- n/b lb.net",
			"+cname-mx-x.test TXT; +fallback.x.test TXT; -mx-x.test TXT; +mx-x.test CNAME lb.net", nil},
	})
}

func TestWhatCannotShareAName(t *testing.T) {
	const (
		cname = "x.test CNAME lb.net; cname-x.test TXT us:n/a; "
		ns    = "x.test NS a.net; ns-x.test TXT us:crd/n/m; "
	)
	runFamilyCases(t, []planCase{
		{"an MX beside a CNAME", "x.test", cname + "x.test <- n/a lb.net; x.test <-MX crd/n/m 1+a.net", "CNAMEConflict crd/n/m", nil},
		{"a DNAME beside a CNAME", "x.test", "x.test CNAME lb.net; x.test <-DNAME crd/n/m a.net", "CNAMEConflict crd/n/m", nil},
		{"an MX beside a flattened CNAME", "x.test", "x.test CNAME lb.net; x.test <-MX crd/n/m 1+a.net", "+mx-x.test TXT; +x.test MX 1 a.net", loose},
		{"both are new", "x.test", "x.test <-MX crd/n/m 1+a.net; x.test <- n/a lb.net", "+cname-x.test TXT; +x.test CNAME lb.net; CNAMEConflict crd/n/m", nil},
		{"an MX follows a CNAME", "x.test", cname + "x.test <- n/a lb.net left; x.test <-MX crd/n/m 1+a.net",
			"+mx-x.test TXT; -x.test CNAME; +x.test MX 1 a.net; -cname-x.test TXT", nil},

		{"a new delegation", "x.test", "x.test <-NS crd/n/m a.net", "+ns-x.test TXT; +x.test NS a.net", nil},
		{"our own delegation does not block itself", "x.test", ns + "x.test <-NS crd/n/m b.net", "~x.test NS b.net", nil},
		{"and can be deleted", "x.test", ns + "x.test <-NS crd/n/m a.net left", "-x.test NS; -ns-x.test TXT", nil},
		{"it blocks the other families", "x.test", ns + "x.test <-NS crd/n/m a.net; x.test <- n/a 10.0.0.1", "Delegated n/a", nil},
		{"a delegation below another", "y.x.test", ns + "y.x.test <-NS crd/n/o a.net", "Delegated crd/n/o", nil},
		{"a delegation hides no host", "x.test", ours + "x.test <- n/a 10.0.0.1; x.test <-NS crd/m/m a.net", "CNAMEConflict crd/m/m", nil},
		{"nor another namespace's domain", "x.test", "x.test <-NS crd/n/m a.net", "NotPermitted crd/n/m", owners("test=n", "shop.x.test=m")},
		{"its own domain may lie below it", "x.test", "x.test <-NS crd/n/m a.net", "+ns-x.test TXT; +x.test NS a.net", owners("shop.x.test=n")},
		{"NS at the apex", "test", "test NS ns.net; test <-NS crd/n/m a.net", "NotPermitted crd/n/m", adopt},
		{"NS at a plugin's apex", "example.co.uk", "example.co.uk <-NS crd/n/m a.net", "NotPermitted crd/n/m", plugin},
		{"NS at a wildcard", "*.test", "*.test <-NS crd/n/m a.net", "InvalidName crd/n/m", nil},
		{"without a registry no delegation is swept away", "test", "test NS ns.net", "", all(noRegistry, releaseFamily("NS"))},
		{"a DNAME at the apex", "test", "test <-DNAME crd/n/m a.net", "NotPermitted crd/n/m", nil},
		{"a DNAME into itself", "x.test", "x.test <-DNAME crd/n/m y.x.test", "InvalidName crd/n/m", nil},
		{"a DNAME beside an address", "x.test", ours + "x.test <- n/a 10.0.0.1; x.test <-DNAME crd/n/m a.net", "+dname-x.test TXT; +x.test DNAME a.net", nil},
	})
}

func TestUsersTXT(t *testing.T) {
	const (
		untyped = "x.test A 10.0.0.1; x.test <- n/a 10.0.0.1; "
		owned   = "txt-x.test TXT us:crd/n/m; "
		wantSPF = `x.test <-TXT crd/n/m "v=spf1+-all"`
	)
	runFamilyCases(t, []planCase{
		{"a new set", "x.test", wantSPF, `+txt-x.test TXT; +x.test TXT "v=spf1 -all"`, nil},
		{"it is compared by its text", "x.test", owned + `x.test TXT "v=spf1"+"+-all"; ` + wantSPF, "", nil},
		{"a value that stays keeps its spelling", "x.test", owned + "x.test TXT v=spf1+-all old; " + wantSPF, "~x.test TXT v=spf1 -all", nil},
		{"a hand-made set is not joined", "x.test", "x.test TXT note; " + wantSPF, "NotOwned crd/n/m", nil},
		{"it joins our untyped ownership record", "x.test", untyped + "x.test TXT us:n/a; " + wantSPF, `+txt-x.test TXT; ~x.test TXT (ownership) "v=spf1 -all"`, nil},
		{"and leaves it behind", "x.test", untyped + owned + "x.test TXT us:n/a v=spf1+-all; " + wantSPF + " left", "~x.test TXT (ownership); -txt-x.test TXT", nil},
		{"or is left behind by it", "x.test", "x.test A 10.0.0.1; " + owned + "x.test TXT us:n/a v=spf1+-all; " + wantSPF, "-x.test A; ~x.test TXT", release},
		{"both make way for a CNAME", "x.test", "x.test A 10.0.0.1; x.test <- n/a lb.net; " + owned + "x.test TXT us:n/a v=spf1+-all; " + wantSPF + " left",
			"+cname-x.test TXT; -x.test TXT; -x.test A; +x.test CNAME lb.net; -txt-x.test TXT", nil},
		{"without a registry ownership records stay", "x.test", "x.test TXT them:n/a note", "~x.test TXT (ownership)", all(noRegistry, releaseFamily("TXT"))},

		{"a forged ownership record", "a-x.test", `a-x.test <-TXT crd/n/m "heritage=external-dns,external-dns/owner=us"`, "NotPermitted crd/n/m", nil},
		{"one behind other text", "a-x.test", `a-x.test <-TXT crd/n/m "pad"+"heritage=external-dns"`, "NotPermitted crd/n/m", noRegistry},
		{"at another host's ownership name", "a-x.test", ours + `a-x.test <-TXT crd/n/m "note"`, "NotPermitted crd/n/m", nil},
		{"beside another owner's untyped record", "x.test", "x.test A 10.0.0.1; x.test TXT them:n/a; " + wantSPF, "NotPermitted crd/n/m", nil},
		{"a host that only looks like an ownership name", "mx-1.test", `mx-1.test <-TXT crd/n/m "note"`, `+txt-mx-1.test TXT; +mx-1.test TXT "note"`, nil},
		{"a later ownership record avoids the name", "x.test", `a-x.test <-TXT crd/n/m "note"; x.test <- n/a 10.0.0.1`, "+fallback.x.test TXT; +x.test A 10.0.0.1", nil},
	})
}

func TestACopyOfAnEncryptedOwnershipRecordIsRefused(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us", AESKey: strings.Repeat("k", 32), Encrypt: true})
	planner.Types = endpoint.RecordTypes()
	zone := newZone(planner.Registry, "a-x.test <-TXT crd/n/m placeholder")
	zone.claims["crd/n/m"].Targets[0] = planner.Registry.Encode(registry.Ownership{Owner: "us", Resource: "crd/n/m"})
	assert.Equal(t, "NotPermitted crd/n/m", summary(planName(planner, zone, plan.Request{Name: "a-x.test"})))
}

// planEntries plans x.test for a DNSEndpoint with the given address entries, in order of type.
func planEntries(planner *plan.Planner, records string, entries ...endpoint.ClaimedRecord) plan.Result {
	zone := newZone(planner.Registry, records+"x.test <- crd/n/m")
	claim := zone.claims["crd/n/m"]
	claim.Names = nil
	for _, entry := range entries {
		entry.Name = "x.test"
		claim.Records = append(claim.Records, entry)
		claim.Targets = append(claim.Targets, entry.Values...)
		claim.Problem += entry.Problem
	}
	slices.Sort(claim.Targets)
	return planName(planner, zone, plan.Request{Name: "x.test"})
}

func TestAddressEntries(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	v4 := endpoint.ClaimedRecord{Type: "A", TTL: 120, Values: []string{"10.0.0.1"}}
	v6 := endpoint.ClaimedRecord{Type: "AAAA", TTL: 180, Values: []string{"::2"}}

	t.Run("each has its own TTL", func(t *testing.T) {
		edits := planEntries(planner, "", v4, v6).Change.Edits
		require.Len(t, edits, 4)
		assert.Equal(t, "x.test 120 A 10.0.0.1", edits[2].New.String())
		assert.Equal(t, "x.test 180 AAAA ::2", edits[3].New.String())
	})
	t.Run("a bad one keeps its set and holds up no other", func(t *testing.T) {
		records := "x.test A 10.0.0.1; a-x.test TXT us:crd/n/m; x.test AAAA ::1; aaaa-x.test TXT us:crd/n/m; "
		assert.Equal(t, "~x.test AAAA ::2", summary(planEntries(planner, records, endpoint.ClaimedRecord{Type: "A", Problem: "a typo"}, v6)))
	})
	t.Run("an alias keeps its type", func(t *testing.T) {
		alias := endpoint.ClaimedRecord{Type: "A", Values: []string{"lb.net"}}
		assert.Equal(t, "UnsupportedType crd/n/m", summary(planEntries(planner, "", alias)))
		alias.Properties = alias.Properties.With(endpoint.AliasProperty, "true")
		assert.Equal(t, "+a-x.test TXT; +x.test A lb.net", summary(planEntries(planner, "", alias)))
	})
	t.Run("one of a type that is not managed names the flag", func(t *testing.T) {
		planner.Types = []string{"A"}
		result := planEntries(planner, "", v4, v6)
		require.Equal(t, "+a-x.test TXT; +x.test A 10.0.0.1; UnmanagedType crd/n/m", summary(result))
		assert.Contains(t, result.Problems[0].Message, "--managed-record-types=AAAA")
	})
}

func TestUnitsAreSurveyedAndSkippedOneByOne(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	planner.Types = endpoint.RecordTypes()
	zone := newZone(planner.Registry, ours+"x.test TXT us:n/a; x.test SRV hand; x.test MX 1+a.net; mx-x.test TXT us:crd/n/m; "+
		"x.test <- n/a 10.0.0.2; x.test <-MX crd/n/m 2+b.net")
	addresses, mx := plan.Unit{}, plan.Unit{Family: "MX"}
	assert.Equal(t, []plan.OwnedUnit{{Unit: addresses, Resource: "ingress/n/a"}, {Unit: mx, Resource: "crd/n/m"}}, planner.Owned(zone, "x.test"))

	draft := planner.Draft(zone, plan.Request{Name: "x.test"})
	assert.Equal(t, "crd/n/m", draft.HolderOf(mx))
	assert.Equal(t, []plan.Unit{addresses, mx}, draft.Finish(draft.Wanted()).Parts)

	result := planName(planner, zone, plan.Request{Name: "x.test", Skip: []plan.Unit{addresses}})
	assert.Equal(t, "~x.test MX 2 b.net", summary(result))
	assert.Equal(t, "crd/n/m", result.Change.Resource)
}
