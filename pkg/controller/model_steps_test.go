package controller_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

type modelStep struct {
	name   string
	weight int
	do     func(*rapid.T)
}

func (m *model) steps() []modelStep {
	return []modelStep{
		{"wait", 7, m.pause},
		{"put a fleet", 3, m.putFleet},
		{"put an Ingress", 6, m.putIngress},
		{"put records", 2, m.putRecords},
		{"remove many", 2, m.removeMany},
		{"restart", 2, m.restart},
		{"faults", 3, m.injectFaults},
		{"short listing", 2, m.shortenListing},
		{"intrude", 3, m.intrude},
		{"contest a host", 2, m.contestHost},
		{"break an Ingress", 1, m.breakIngress},
		{"remove", 2, m.removeOne},
		{"lose a dependency", 1, m.loseDependency},
		{"retreat", 1, m.retreat},
		{"tamper", 1, m.tamper},
		{"back up or restore", 2, m.backUpOrRestore},
		{"lose or regain the lease", 1, m.changeLease},
		{"lose or regain a kind", 1, m.changeSight},
		{"run with the wrong affix", 1, m.runWithWrongAffix},
	}
}

func (m *model) step(t *rapid.T) {
	var weighted []modelStep
	for _, step := range m.steps() {
		weighted = append(weighted, slices.Repeat([]modelStep{step}, step.weight)...)
	}
	// Rapid prefers small numbers, so the number is hashed to give each step its weight.
	drawn := crc32.ChecksumIEEE(fmt.Append(nil, rapid.Uint32().Draw(t, "step")))
	step := weighted[int(drawn%uint32(len(weighted)))]
	m.locked(func() {
		m.note("STEP %s", step.name)
		m.totals["steps"]++
	})
	step.do(t)
	m.verify()
}

func (m *model) pause(t *rapid.T) {
	m.wait(rapid.SampledFrom([]time.Duration{
		130 * time.Millisecond, 70 * time.Second, 3 * time.Second, 50 * time.Millisecond, 12 * time.Second, modelGrace + time.Minute,
	}).Draw(t, "pause"))
}

// change makes some changes to the objects at one moment.
func (m *model) change(updates ...source.Update) { m.tell(m.cluster.store(updates)) }

func (m *model) tell(updates []source.Update) {
	m.locked(func() {
		for _, update := range updates {
			m.note("%s asks %v, witnessed: %t", update.Resource, valuesAsked(update.Claim), update.Witnessed)
			m.wishes.take(update)
		}
	})
	m.cluster.tell(updates)
}

func (m *model) putClaim(t *rapid.T, c *endpoint.Claim) {
	m.change(source.Update{Resource: c.Resource, Claim: c, Witnessed: rapid.IntRange(0, 4).Draw(t, "relist") < 4})
}

func drawHost(t *rapid.T) string { return rapid.SampledFrom(sharedHosts()).Draw(t, "host") }

func drawIngress(t *rapid.T) string {
	return rapid.SampledFrom([]string{"ingress/shop/a", "ingress/shop/b", "ingress/blog/c"}).Draw(t, "object")
}

func (m *model) drawAudit(t *rapid.T) *zoneAudit {
	return m.audits[rapid.IntRange(0, len(m.audits)-1).Draw(t, "zone")]
}

func (m *model) putIngress(t *rapid.T) {
	targets := rapid.SampledFrom([]string{
		"192.0.2.1", "192.0.2.2", "192.0.2.1 2001:db8::1", "2001:db8::2", "lb.example.net", "lb2.example.net", refusedTarget, "",
	}).Draw(t, "targets")
	hosts := []string{drawHost(t), drawHost(t)}
	slices.Sort(hosts)
	m.putClaim(t, &endpoint.Claim{Resource: drawIngress(t), Names: slices.Compact(hosts), Targets: strings.Fields(targets)})
}

// putRecords has an object ask for several families at one name.
func (m *model) putRecords(t *rapid.T) {
	c := &endpoint.Claim{Resource: rapid.SampledFrom([]string{"crd/shop/d", "crd/blog/e"}).Draw(t, "object")}
	host := drawHost(t)
	for _, choices := range [][]string{
		{"A 192.0.2.1", "A 192.0.2.3", "A", ""},
		{"MX 10 mail.example.net", "", "MX 20 mail.example.net"},
		{"", `TXT "one"`, `TXT "two"`},
	} {
		if choice := rapid.SampledFrom(choices).Draw(t, "record"); choice != "" {
			recordType, value, hasValue := strings.Cut(choice, " ")
			record := endpoint.ClaimedRecord{Name: host, Type: recordType}
			if hasValue {
				record.Values = []string{value}
			}
			c.Records = append(c.Records, record)
		}
	}
	m.putClaim(t, c)
}

func (m *model) breakIngress(t *rapid.T) {
	if old := m.cluster.objects[drawIngress(t)]; old != nil {
		m.change(source.Update{Resource: old.Resource, Claim: &endpoint.Claim{Resource: old.Resource, Names: old.Names, Problem: "a typo"}, Witnessed: true})
	}
}

func (m *model) removeOne(t *rapid.T) {
	resource := rapid.SampledFrom([]string{"ingress/shop/a", "ingress/shop/b", "ingress/blog/c", "crd/shop/d", "crd/blog/e"}).Draw(t, "object")
	m.change(source.Update{Resource: resource, Witnessed: rapid.Bool().Draw(t, "witnessed")})
}

// fleetClaim returns the claim of one object of a fleet. Services take turns at the forms that a
// claim can have: names and targets, records, and records without a grace period.
func fleetClaim(kind string, i int, targets []string) *endpoint.Claim {
	c := &endpoint.Claim{Resource: fmt.Sprintf("%s/fleet/%d", kind, i)}
	host := fleetHost(kind, i)
	if kind == kindIngress || i == 0 {
		c.Names = []string{host}
		c.Targets = targets
		return c
	}
	c.Records = []endpoint.ClaimedRecord{{Name: host, Type: "A", Values: targets}}
	c.NoGrace = i == 1
	if i > 3 {
		c.Records = append(c.Records, endpoint.ClaimedRecord{Name: host, Type: "MX", Values: []string{"10 mail.example.net"}})
	}
	return c
}

func drawFleetKind(t *rapid.T) string {
	return rapid.SampledFrom([]string{kindService, kindIngress}).Draw(t, "kind")
}

// putFleet creates a fleet, moves it to another address, or gives it back the address that it lost.
func (m *model) putFleet(t *rapid.T) {
	kind := drawFleetKind(t)
	target := rapid.SampledFrom([]string{"192.0.2.1", "192.0.2.2"}).Draw(t, "target")
	var updates []source.Update
	for i := range fleetSize {
		c := fleetClaim(kind, i, []string{target})
		updates = append(updates, source.Update{Resource: c.Resource, Claim: c, Witnessed: true})
	}
	m.change(updates...)
}

// loseDependency takes the address from all Services at once, as the loss of their Gateway or nodes would.
func (m *model) loseDependency(t *rapid.T) {
	witnessed := rapid.Bool().Draw(t, "witnessed")
	var updates []source.Update
	for i := range fleetSize {
		if c := fleetClaim(kindService, i, nil); m.cluster.objects[c.Resource] != nil {
			updates = append(updates, source.Update{Resource: c.Resource, Claim: c, Witnessed: witnessed})
		}
	}
	m.change(updates...)
}

// drawLosses returns the removal of some of a fleet, around the guard's thresholds.
func drawLosses(t *rapid.T, witnessed bool) (updates []source.Update) {
	kind := drawFleetKind(t)
	for i := range rapid.SampledFrom([]int{fleetSize, 5, 4, 2}).Draw(t, "losses") {
		updates = append(updates, source.Update{Resource: fleetClaim(kind, i, nil).Resource, Witnessed: witnessed})
	}
	return updates
}

func (m *model) removeMany(t *rapid.T) {
	m.change(drawLosses(t, rapid.IntRange(0, 3).Draw(t, "witnessed") == 3)...)
}

func (m *model) intrude(t *rapid.T) {
	host := drawHost(t)
	if rapid.Bool().Draw(t, "in a fleet") {
		host = fleetHost(drawFleetKind(t), 0)
	}
	set := parse(host + rapid.SampledFrom([]string{" A 203.0.113.1", " CNAME hand.example.net", ` TXT "note"`}).Draw(t, "record"))
	asOwner := rapid.Bool().Draw(t, "as owner")
	audit := m.drawAudit(t)
	m.locked(func() { audit.intrude(set, asOwner) })
}

// contestHost has someone else make a record just as an Ingress asks for its host. Either the record
// comes first and a listing may leave it out, or it comes while the controller is at work.
func (m *model) contestHost(t *rapid.T) {
	audit := m.drawAudit(t)
	host := drawHost(t)
	intrude := func() { audit.intrude(parse(host+" A 203.0.113.1"), false) }
	c := &endpoint.Claim{Resource: drawIngress(t), Names: []string{host}, Targets: []string{"192.0.2.1"}}
	if rapid.Bool().Draw(t, "at work") {
		m.putClaim(t, c)
		m.wait(time.Duration(rapid.IntRange(1, 3).Draw(t, "calls"))*audit.latency + time.Millisecond)
		m.locked(intrude)
		return
	}
	m.locked(intrude)
	m.pause(t)
	m.shortenListingOf(t, audit)
	m.putClaim(t, c)
}

func (m *model) retreat(t *rapid.T) {
	audit := m.drawAudit(t)
	host := drawHost(t)
	m.locked(func() { audit.retreat(host) })
}

func (m *model) tamper(t *rapid.T) {
	audit := m.drawAudit(t)
	set := parse(rapid.SampledFrom(allHosts()).Draw(t, "host") + " A 203.0.113.9")
	remove := rapid.Bool().Draw(t, "remove")
	m.locked(func() { audit.tamper(set, remove) })
}

func (m *model) injectFaults(t *rapid.T) {
	audit := m.drawAudit(t)
	faults := rapid.SliceOfN(rapid.SampledFrom([]fault{noFault, lateWrite, lostReply, partialBatch, lostRequest, throttle}), 1, 5).Draw(t, "faults")
	m.locked(func() {
		m.note("%s faults: %v", audit.info.ID, faults)
		audit.faults = faults
	})
}

// shortenListing has the next listing leave sets out without an error, as a plugin's may. Only a
// zone without conditions is allowed that, and never twice in a row.
func (m *model) shortenListing(t *rapid.T) { m.shortenListingOf(t, m.drawAudit(t)) }

func (m *model) shortenListingOf(t *rapid.T, audit *zoneAudit) {
	percent := rapid.SampledFrom([]uint32{100, 20, 50}).Draw(t, "percent left out")
	salt := rapid.Byte().Draw(t, "salt")
	m.locked(func() {
		if audit.info.Conditional || audit.lastListShort {
			return
		}
		audit.omits = func(key endpoint.Key) bool {
			omitted := crc32.ChecksumIEEE(fmt.Append(nil, key, salt))%100 < percent
			if omitted {
				m.note("%s leaves out %v", audit.info.ID, key)
			}
			return omitted
		}
	})
}

// backUpOrRestore does each in turn. A restore takes the server away for a while.
func (m *model) backUpOrRestore(t *rapid.T) {
	audit := m.drawAudit(t)
	writtenSince := rapid.Bool().Draw(t, "written since")
	if audit.backup == nil {
		m.locked(audit.backUp)
		return
	}
	m.locked(func() { audit.down = errors.New("connection refused") })
	m.wait(readLife)
	m.verify()
	m.locked(func() {
		m.note("%s is restored", audit.info.ID)
		audit.restore(writtenSince)
		audit.backup = nil
		audit.down = nil
	})
}
