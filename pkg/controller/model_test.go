package controller_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// TestModel drives the real loop against a faulty zone while objects change, other writers
// interfere and the controller restarts. Every edit that the controller makes is checked as it is
// made. For a long run, pass -rapid.checks=5000 and another -rapid.seed.
func TestModel(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if !given[name] {
			require.NoError(t, flag.Set(name, value))
		}
	}
	total := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := newModel(t, total)
			defer func() { m.stop() }()
			m.run()
			t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
				m.step(t)
				synctest.Wait()
				m.verify()
				m.zone.with(func() { total["steps"]++ })
			}})
			m.converge()
		})
	})
	t.Log(total)
}

const (
	// The zone refuses this host, and this target.
	refusedHost   = "bad.example.com"
	refusedTarget = "bad.example.net"
	// readLife is the longest that a write may rest on a read where the zone cannot check it.
	readLife = 15 * time.Second
)

func modelHosts() []string {
	return []string{
		"x.example.com", "a-x.example.com", "y.example.com", "example.com", "*.example.com", refusedHost,
		strings.Repeat("l", 63) + ".example.com",
	}
}

// model is the truth against which the controller is judged. It is under the zone's lock.
type model struct {
	*rig
	total map[string]int
	logf  func(string, ...any)
	// foreign are the sets that others made. ours are the address sets that the controller made.
	foreign, ours map[endpoint.Key]bool
	// unread are the hosts that someone else has written to since they were last read, at readAt.
	unread map[string]bool
	readAt map[string]time.Time
	// wanted is when a name last went from unwanted to wanted.
	wanted   map[string]time.Time
	replaced map[string]bool
	// unconfirmed are the names written by a call that failed, and not read since.
	unconfirmed map[string]bool
	faults      []string
}

func newModel(t *rapid.T, total map[string]int) *model {
	m := &model{
		rig: newRig(t), total: total, logf: t.Logf, foreign: map[endpoint.Key]bool{}, ours: map[endpoint.Key]bool{},
		unread: map[string]bool{}, readAt: map[string]time.Time{},
		wanted: map[string]time.Time{}, replaced: map[string]bool{}, unconfirmed: map[string]bool{},
	}
	z := m.zone
	z.info.Atomic, z.info.Conditional = rapid.Bool().Draw(t, "atomic"), rapid.Bool().Draw(t, "conditional")
	z.info.Limits = []provider.Limit{provider.MaxEdits(rapid.SampledFrom([]int{1, 5, 100}).Draw(t, "limit"))}
	z.latency = rapid.SampledFrom([]time.Duration{0, 40 * time.Millisecond}).Draw(t, "latency")
	z.refuses = func(set *endpoint.Record) bool {
		return set.Name == refusedHost || set.Name == "a-*.example.com" || slices.Contains(set.Values, refusedTarget)
	}
	z.onRead, z.onEdit = m.onRead, m.onEdit
	z.onConfirm = func(name string) { delete(m.unconfirmed, name) }
	m.only([]provider.Zone{z, tracked{z}, readable{z}}[rapid.IntRange(0, 2).Draw(t, "abilities")])
	m.useRegistry(registry.Config{OwnerID: "us", Prefix: rapid.SampledFrom([]string{"", "", "own."}).Draw(t, "prefix")})
	m.opts.AllowMassDeletion = true
	return m
}

func (m *model) step(t *rapid.T) {
	host := func() string { return rapid.SampledFrom(modelHosts()).Draw(t, "host") }
	object := func() string { return rapid.SampledFrom([]string{"shop/a", "shop/b", "blog/c"}).Draw(t, "object") }
	switch action := rapid.SampledFrom([]string{
		"put", "put", "put", "put", "break", "remove", "hand", "owner", "unhand", "tamper", "fault", "fault", "restart", "crash", "wait", "wait", "wait",
	}).Draw(t, "action"); action {
	case "put":
		c := claim(object(), "", rapid.SampledFrom([]string{
			"192.0.2.1", "192.0.2.2", "192.0.2.1 2001:db8::1", "2001:db8::2", "lb.example.net", "lb2.example.net", refusedTarget, "",
		}).Draw(t, "targets"))
		c.Names = slices.Compact(slices.Sorted(slices.Values([]string{host(), host()})))
		m.set(c.Resource, c, rapid.IntRange(0, 4).Draw(t, "relist") > 0)
	case "break":
		if old := m.source.objects["ingress/"+object()]; old != nil {
			m.set(old.Resource, &endpoint.Claim{Resource: old.Resource, Names: old.Names, Problem: "a typo"}, true)
		}
	case "remove":
		m.set("ingress/"+object(), nil, rapid.Bool().Draw(t, "witnessed"))
	case "hand", "owner":
		line := host() + rapid.SampledFrom([]string{" A 203.0.113.1", " CNAME hand.example.net", ` TXT "note"`}).Draw(t, "record")
		m.zone.with(func() { m.intrude(parse(line), action == "owner") })
	case "unhand":
		name := host()
		m.zone.with(func() { m.retreat(name) })
	case "tamper":
		set, remove := parse(host()+" A 203.0.113.9"), rapid.Bool().Draw(t, "remove")
		m.zone.with(func() { m.tamper(set, remove) })
	case "fault":
		faults := rapid.SliceOfN(rapid.IntRange(0, int(lastFault)), 1, 5).Draw(t, "faults")
		m.zone.with(func() {
			for _, f := range faults {
				m.zone.faults = append(m.zone.faults, fault(f))
			}
		})
	case "restart":
		m.run()
	case "crash":
		m.zone.with(func() { m.zone.down = errors.New("the process is gone") })
		m.stop()
		m.zone.with(func() { m.zone.down = nil })
		m.run()
	case "wait":
		time.Sleep(rapid.SampledFrom([]time.Duration{50 * time.Millisecond, 130 * time.Millisecond, 3 * time.Second, 70 * time.Second}).Draw(t, "pause"))
	}
}

func (m *model) set(resource string, c *endpoint.Claim, witnessed bool) {
	m.source.set(resource, c, witnessed)
	wanted := map[string]time.Time{}
	m.zone.with(func() {
		for _, object := range m.source.objects {
			for _, name := range object.Names {
				if wanted[name] = m.wanted[name]; wanted[name].IsZero() {
					wanted[name] = time.Now()
				}
			}
		}
		m.wanted = wanted
	})
}

func (m *model) handWrite(host string, edit endpoint.Edit) {
	m.zone.write(edit)
	m.unread[host] = true
}

// intrude makes a record by hand or as another owner, where it would not become or replace ours.
func (m *model) intrude(set *endpoint.Record, asOwner bool) {
	sets := []*endpoint.Record{set}
	if asOwner && set.Type != "TXT" {
		sets = append(sets, parse(mark(m.opts.Registry.Name(set.Name, set.Type), "them", "far/away")))
	}
	for _, s := range sets {
		_, taken := m.zone.sets[s.Key()]
		if taken || m.zone.sets.clashes(s.Key()) || !endpoint.InDomain(s.Name, "example.com") || !registry.Fits(s.Name) {
			return
		}
	}
	if set.Type != "TXT" && (m.marked(m.zone.sets, set.Key()) || m.answers(m.zone.sets, set.Name)) {
		return
	}
	for _, s := range sets {
		m.handWrite(set.Name, endpoint.Edit{New: s})
		m.handWrite(s.Name, endpoint.Edit{New: s})
		m.foreign[s.Key()] = true
	}
}

// retreat removes what others made for host.
func (m *model) retreat(host string) {
	for key := range m.foreign {
		set := m.zone.sets[key]
		o, isMark := m.opts.Registry.Decode(set.Values[0])
		if !isMark && key.Name == host || isMark && m.opts.Registry.Readings(key.Name, o)[0].Host == host {
			m.handWrite(host, endpoint.Edit{Old: &set})
			delete(m.foreign, key)
		}
	}
}

// tamper changes or deletes one of our records by hand.
func (m *model) tamper(set *endpoint.Record, remove bool) {
	switch {
	case !m.ours[set.Key()]:
	case m.unconfirmed[set.Name] && !m.zone.info.Atomic:
		// Until its creation is confirmed, a record with other values is taken for someone else's.
	case remove:
		m.handWrite(set.Name, endpoint.Edit{Old: set})
		delete(m.ours, set.Key())
	default:
		m.handWrite(set.Name, endpoint.Edit{New: set})
	}
}

// marked reports whether one of our marks stands for the set.
func (m *model) marked(sets records, key endpoint.Key) bool {
	for _, name := range []string{m.opts.Registry.Name(key.Name, key.Type), registry.FallbackName(key.Name, key.Type)} {
		for _, value := range sets[endpoint.Key{Name: name, Type: "TXT"}].Values {
			if o, ok := m.opts.Registry.Decode(value); ok && o.Owner == "us" {
				return true
			}
		}
	}
	return false
}

func (m *model) answers(sets records, name string) bool {
	for key := range sets {
		if key.Name == name && plan.IsAddress(key.Type) {
			return true
		}
	}
	return false
}

func (m *model) onRead(name string) {
	for _, host := range modelHosts() {
		if name == "" || name == host {
			delete(m.unread, host)
			delete(m.unconfirmed, host)
			m.readAt[host] = time.Now()
		}
	}
}

// raced reports whether someone wrote to host between a recent read and this write.
func (m *model) raced(host string) bool {
	return m.unread[host] && time.Since(m.readAt[host]) < readLife
}

func (m *model) fail(format string, args ...any) {
	m.faults = append(m.faults, fmt.Sprintf(format, args...))
}

func (m *model) onEdit(edit endpoint.Edit, before records) {
	key, info := edit.Key(), m.zone.info
	m.total["edits"]++
	m.logf("%s edit: %v -> %v", time.Now().Format("15:04:05.000"), edit.Old, edit.New)
	if m.foreign[key] {
		if !info.Conditional && (m.raced(key.Name) || edit.Ownership && m.racedAny()) {
			m.total["exception: overwrote a write made between read and write"]++
			delete(m.foreign, key)
		} else {
			m.fail("it changed the foreign set %v", key)
		}
	}
	if edit.Ownership {
		m.onMark(edit)
		return
	}
	m.unconfirmed[key.Name] = true
	if m.ours[key] = true; edit.New == nil {
		delete(m.ours, key)
	}
	// A name that became wanted while the call was on its way was not wanted when it was sent.
	since, wanted := m.wanted[key.Name]
	if wanted && time.Since(since) > 10*m.zone.latency && m.answers(before, key.Name) && !m.answers(m.zone.sets, key.Name) {
		m.replaced[key.Name] = true
	}
}

func (m *model) racedAny() bool { return slices.ContainsFunc(modelHosts(), m.raced) }

// onMark deals with a new mark that lands beside a record which someone made a moment before.
func (m *model) onMark(edit endpoint.Edit) {
	for key := range m.foreign {
		if edit.New == nil || !plan.IsAddress(key.Type) || !m.marked(m.zone.sets, key) {
			continue
		}
		if info := m.zone.info; (!info.Atomic || !info.Conditional) && m.raced(key.Name) {
			m.total["exception: marked a record made between read and write"]++
			m.foreign[key] = false // it may be left alone or taken
		} else if m.foreign[key] && edit.Old == nil && edit.New.Name == m.opts.Registry.Name(key.Name, key.Type) {
			m.fail("it marked the foreign set %v", key)
		}
	}
}

// verify checks what must hold between any two calls.
func (m *model) verify() {
	var faults []string
	m.zone.with(func() {
		defer func() { faults = m.faults }()
		for key := range m.foreign {
			if _, present := m.zone.sets[key]; !present || m.ours[key] {
				delete(m.foreign, key)
			}
		}
		for key := range m.ours {
			if !m.marked(m.zone.sets, key) {
				m.fail("%v has no ownership record", key)
			}
		}
		for name := range m.replaced {
			switch delete(m.replaced, name); {
			case m.answers(m.zone.sets, name):
			case !m.zone.info.Atomic && m.changesType(name):
				m.total["exception: a gap during a change of type"]++
			case (!m.zone.info.Conditional || !m.zone.info.Atomic) && m.raced(name):
				m.total["exception: relied on a record deleted between read and write"]++
			default:
				m.fail("it withdrew %s, which is wanted", name)
			}
		}
	})
	require.Empty(m.t, faults, "%s", strings.Join(slices.Concat(m.zone.lines(false), m.zone.lines(true)), "\n"))
}

// changesType reports whether name has marks for a CNAME and for addresses, as only a change from one to the other has.
func (m *model) changesType(name string) bool {
	has := func(recordType string) bool { return m.marked(m.zone.sets, endpoint.Key{Name: name, Type: recordType}) }
	return has("CNAME") && (has("A") || has("AAAA"))
}

// converge ends the faults, and checks that the zone comes to be as wanted and stays so.
func (m *model) converge() {
	m.zone.with(func() {
		m.zone.faults = nil
		for _, host := range modelHosts() {
			m.retreat(host)
		}
	})
	for resource, c := range maps.Clone(m.source.objects) {
		if len(c.Targets) == 0 || c.Targets[0] == refusedTarget {
			m.set(resource, nil, true)
		}
	}
	m.wait(25 * time.Minute)
	m.verify()

	for _, host := range modelHosts() {
		var offered, published []string
		for _, c := range m.source.objects {
			if slices.Contains(c.Names, host) {
				offered = append(offered, c.Targets...)
			}
		}
		m.zone.with(func() {
			for key, set := range m.zone.sets {
				if key.Name == host && plan.IsAddress(key.Type) {
					published = append(published, set.Values...)
				}
			}
		})
		apexCNAME := host == "example.com" && slices.ContainsFunc(offered, func(t string) bool { return endpoint.TargetType(t) == "CNAME" })
		if apexCNAME {
			continue // it cannot be served, so the name keeps what it has
		}
		require.Subset(m.t, offered, published, host)
		if len(offered) > 0 && host != refusedHost {
			require.NotEmpty(m.t, published, "%s: %v", host, m.controller.Problems())
		}
	}

	for resource, c := range maps.Clone(m.source.objects) {
		if i := slices.Index(c.Names, refusedHost); i >= 0 {
			c = c.Clone()
			c.Names = slices.Delete(c.Names, i, i+1)
			m.set(resource, c, true)
		}
	}
	m.wait(time.Minute)
	// A stray ownership record stays for as long as its object claims other names, and goes at the next start.
	m.run()
	m.wait(time.Minute)
	require.GreaterOrEqual(m.t, len(m.zone.lines(true)), len(m.zone.lines(false)))
	writes := m.zone.count("apply")
	m.wait(2 * time.Hour)
	require.NoError(m.t, m.once())
	require.Equal(m.t, writes, m.zone.count("apply"), "a further pass wrote")

	for resource := range maps.Clone(m.source.objects) {
		m.set(resource, nil, false)
	}
	require.NoError(m.t, m.once())
	require.Empty(m.t, m.zone.lines(true), "an ownership record outlasted all objects")
}
