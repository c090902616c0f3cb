package controller_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/source"
)

// fault is what goes wrong with one call.
type fault int

const (
	noFault fault = iota
	lostRequest
	lostReply
	partialBatch // in a listing: cut off half way
	throttle
	lateWrite // the call times out, and the zone carries it out lateBy later
	lastFault = lateWrite
)

const lateBy = 3 * time.Second

type records map[endpoint.Key]endpoint.Record

// fakeZone is a zone that keeps exactly the promises it declares, and fails on request.
type fakeZone struct {
	info provider.ZoneInfo

	// mu is a pointer so that several zones can share it.
	mu      *sync.Mutex
	sets    records
	journal []provider.Step
	faults  []fault
	down    error
	latency time.Duration
	refuses func(*endpoint.Record) bool
	calls   map[string]int
	// omits, if set, says which sets the next listing leaves out without an error.
	omits func(endpoint.Key) bool
	// lastListShort is set from such a listing until the next.
	lastListShort bool
	// late counts the calls that have timed out and are still to be carried out.
	late int
	// Hooks, called with mu held: a name was read ("" for all), its write was confirmed, and the controller edited a set.
	onRead, onConfirm func(name string)
	onEdit            func(edit endpoint.Edit, before records)
	// More hooks: the zone was listed, whole or not, a call to write has arrived, and it is over.
	onList       func(whole bool)
	onApply      func(edits []endpoint.Edit, late bool)
	onCarriedOut func()
}

func newZone(apex string, atomic, conditional bool) *fakeZone {
	return &fakeZone{
		info: provider.ZoneInfo{ID: "id-" + apex, Name: apex, Atomic: atomic, Conditional: conditional, DefaultTTL: 300, SetIdentifiers: true},
		mu:   &sync.Mutex{}, sets: records{}, calls: map[string]int{},
		refuses: func(*endpoint.Record) bool { return false },
		onRead:  func(string) {}, onConfirm: func(string) {}, onEdit: func(endpoint.Edit, records) {},
		onList: func(bool) {}, onApply: func([]endpoint.Edit, bool) {}, onCarriedOut: func() {},
	}
}

func (z *fakeZone) Info() provider.ZoneInfo { return z.info }

func (z *fakeZone) with(change func()) {
	z.mu.Lock()
	defer z.mu.Unlock()
	change()
}

// begin waits out the latency and takes the lock. It returns the call's fault.
func (z *fakeZone) begin(ctx context.Context, operation string) (fault, error) {
	var latency time.Duration
	z.with(func() { latency = z.latency })
	select {
	case <-time.After(latency):
	case <-ctx.Done():
	}
	z.mu.Lock()
	z.calls[operation]++
	if err := errors.Join(ctx.Err(), z.down); err != nil || len(z.faults) == 0 {
		return noFault, err
	}
	f := z.faults[0]
	if f == lateWrite && operation != "apply" {
		return noFault, nil // It waits for the next write.
	}
	switch z.faults = z.faults[1:]; {
	case f == throttle:
		return f, provider.Throttled(errors.New("slow down"), time.Second)
	case f == lostRequest || f != noFault && operation != "apply" && operation != "list":
		return f, errors.New("connection reset")
	}
	return f, nil
}

func (z *fakeZone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	f, err := z.begin(ctx, "list")
	defer z.mu.Unlock()
	if err != nil {
		return "", err
	}
	for i, set := range slices.Collect(maps.Values(z.sets)) {
		if f != noFault && i >= len(z.sets)/2 {
			return "", errors.New("cut off")
		}
		if z.omits == nil || !z.omits(set.Key()) {
			add(*set.Clone())
		}
	}
	z.lastListShort = z.omits != nil
	z.omits = nil
	z.onList(!z.lastListShort)
	if !z.lastListShort {
		z.onRead("")
	}
	return strconv.Itoa(len(z.journal)), nil
}

func (z *fakeZone) Apply(ctx context.Context, changes []endpoint.Change) error {
	f, err := z.begin(ctx, "apply")
	defer z.mu.Unlock()
	if err != nil {
		return err
	}
	z.onApply(editsOf(changes), f == lateWrite)
	if f != lateWrite {
		return z.carryOut(changes, f)
	}
	changes = slices.Clone(changes)
	z.late++
	time.AfterFunc(lateBy, func() {
		z.with(func() {
			_ = z.carryOut(changes, f) // Nobody is left to hear the answer.
			z.late--
		})
	})
	return context.DeadlineExceeded
}

func editsOf(changes []endpoint.Change) (edits []endpoint.Edit) {
	for _, change := range changes {
		edits = append(edits, change.Edits...)
	}
	return edits
}

func (z *fakeZone) carryOut(changes []endpoint.Change, f fault) error {
	defer z.onCarriedOut()
	edits := editsOf(changes)
	for _, change := range changes {
		if z.info.Atomic && z.info.Conditional {
			if err := z.checkConditions(change); err != nil {
				return err
			}
		}
	}
	if z.info.Atomic {
		trial := maps.Clone(z.sets)
		for _, edit := range edits {
			if err := z.admit(trial, edit); err != nil {
				return err
			}
			trial.apply(edit)
		}
	} else {
		slices.Reverse(edits) // a service keeps no order within a call
	}
	for i, edit := range edits {
		if !z.info.Atomic && f == partialBatch && i >= len(edits)/2 {
			break
		}
		if err := z.admit(z.sets, edit); err != nil {
			return err
		}
		before := maps.Clone(z.sets)
		z.write(edit)
		z.onEdit(edit, before)
	}
	if f != noFault {
		return errors.New("timeout")
	}
	for _, edit := range edits {
		z.onConfirm(edit.Key().Name)
	}
	return nil
}

func (z *fakeZone) checkConditions(change endpoint.Change) error {
	for _, set := range change.Unchanged {
		if stored := z.sets[set.Key()]; !stored.Equal(&set) {
			return provider.Conflict(errors.New("a set has changed"))
		}
	}
	for key := range z.sets {
		if slices.Contains(change.Vacant, key.Name) {
			return provider.Conflict(errors.New("the name is in use"))
		}
	}
	return nil
}

func (z *fakeZone) admit(sets records, edit endpoint.Edit) error {
	stored, present := sets[edit.Key()]
	if z.info.Conditional && (present != (edit.Old != nil) || present && !stored.Equal(edit.Old)) {
		return provider.Conflict(errors.New("the set is not as it was read"))
	}
	if edit.New != nil && (z.refuses(edit.New) || sets.clashes(edit.Key()) || !endpoint.InDomain(edit.New.Name, z.info.Name)) {
		return provider.Rejected(fmt.Errorf("%s is not acceptable", edit.New.Name))
	}
	return nil
}

func (r records) clashes(key endpoint.Key) bool {
	for other := range r {
		if other.Name == key.Name && other.Type != key.Type && (other.Type == "CNAME" || key.Type == "CNAME") {
			return true
		}
	}
	return false
}

func (r records) apply(edit endpoint.Edit) {
	if delete(r, edit.Key()); edit.New != nil {
		r[edit.Key()] = *edit.New.Clone()
	}
}

func (z *fakeZone) write(edit endpoint.Edit) {
	if old, present := z.sets[edit.Key()]; present {
		z.journal = append(z.journal, provider.Step{Record: *old.Clone(), Removed: true})
	}
	if z.sets.apply(edit); edit.New != nil {
		z.journal = append(z.journal, provider.Step{Record: *edit.New.Clone()})
	}
}

// parse reads "name type values...", where the name may end in /identifier.
func parse(line string) *endpoint.Record {
	words := strings.Fields(line)
	name, id, _ := strings.Cut(words[0], "/")
	return &endpoint.Record{Name: name, SetIdentifier: id, Type: words[1], TTL: 300, Values: words[2:]}
}

// put writes sets as someone else would.
func (z *fakeZone) put(lines ...string) {
	z.with(func() {
		for _, line := range lines {
			z.write(endpoint.Edit{New: parse(line)})
		}
	})
}

// lines returns the TXT sets, or all the others, as parse reads them.
func (z *fakeZone) lines(txt bool) (lines []string) {
	z.with(func() {
		for _, set := range z.sets {
			if (set.Type == "TXT") == txt {
				lines = append(lines, strings.TrimSuffix(set.Name+"/"+set.SetIdentifier, "/")+" "+set.Type+" "+strings.Join(set.Values, " "))
			}
		}
	})
	slices.Sort(lines)
	return lines
}

func (z *fakeZone) counts() (calls map[string]int) {
	z.with(func() { calls = maps.Clone(z.calls) })
	return calls
}

func (z *fakeZone) count(operation string) int { return z.counts()[operation] }

// tracked is a fakeZone with a journal.
type tracked struct{ *fakeZone }

func (z tracked) Since(ctx context.Context, cursor string) (provider.Delta, error) {
	_, err := z.begin(ctx, "since")
	defer z.mu.Unlock()
	if err != nil {
		return provider.Delta{}, err
	}
	from, err := strconv.Atoi(cursor)
	if from > len(z.journal) {
		return provider.Delta{Relist: true}, nil // The zone has been restored from a backup.
	}
	z.onRead("")
	return provider.Delta{Cursor: strconv.Itoa(len(z.journal)), Steps: slices.Clone(z.journal[from:])}, err
}

// readable is a fakeZone that reads single names.
type readable struct{ *fakeZone }

func (z readable) Read(ctx context.Context, name, recordType string) (sets []endpoint.Record, _ error) {
	_, err := z.begin(ctx, "read")
	defer z.mu.Unlock()
	if err != nil {
		return nil, err
	}
	for _, set := range z.sets {
		if set.Name == name && (recordType == "" || set.Type == recordType) {
			sets = append(sets, *set.Clone())
		}
	}
	if recordType == "" {
		z.onRead(name)
	}
	return sets, nil
}

// fakeProvider is a list of zones that may grow.
type fakeProvider struct {
	mu    sync.Mutex
	zones []provider.Zone
}

func (p *fakeProvider) Zones(context.Context) ([]provider.Zone, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.zones), nil
}

// fakeSource is a cluster. It outlives the controllers that watch it.
type fakeSource struct {
	mu      sync.Mutex
	objects map[string]*endpoint.Claim
	watcher func(source.Update)
	// delay is how long the first listing takes.
	delay time.Duration
}

func (s *fakeSource) Watch(ctx context.Context, update func(source.Update), synced func()) error {
	time.Sleep(s.delay)
	s.mu.Lock()
	for _, claim := range s.objects {
		update(source.Update{Resource: claim.Resource, Claim: claim.Clone()})
	}
	synced()
	s.watcher = update
	s.mu.Unlock()
	<-ctx.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watcher = nil
	return nil
}

// set replaces an object's claim, or removes it.
func (s *fakeSource) set(resource string, claim *endpoint.Claim, witnessed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.objects, resource); claim != nil {
		s.objects[resource] = claim
		claim = claim.Clone()
	}
	if s.watcher != nil {
		s.watcher(source.Update{Resource: resource, Claim: claim, Witnessed: witnessed})
	}
}
