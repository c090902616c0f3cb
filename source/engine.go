package source

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

// mailboxSize is also how many changes are taken in before their dependents are read again, so that
// a burst of changes to Nodes does not read each Service once for every Node.
const mailboxSize = 256

// receiver holds the callbacks of one Watch.
type receiver struct {
	update func(Update)
	synced func()
	status func(KindStatus)
}

// engine is the state of one Watch. It turns the changes of inputs into updates of claims.
//
// All its state belongs to the goroutine that calls run. Feeds reach it through the mailbox.
type engine struct {
	*Objects
	receiver receiver
	mailbox  chan func()
	done     <-chan struct{}
	workers  sync.WaitGroup
	follow   func(*input)

	// statuses has an entry for each input that has been started.
	statuses   map[*input]informer.Status
	states     map[*kind]*kindState
	stores     map[AnyDependency]*store
	dependents *dependents
	// toldStatuses has what the receiver last heard about each label.
	toldStatuses map[string]KindStatus
	// resolutions is nil until a host name has to be resolved.
	resolutions *resolutions
	// edits is nil unless the Watch is that of an overlay.
	edits  *edits
	synced bool
}

func newEngine(o *Objects, to receiver) *engine {
	e := &engine{
		Objects: o, receiver: to, mailbox: make(chan func(), mailboxSize), dependents: newDependents(),
		statuses: map[*input]informer.Status{}, states: map[*kind]*kindState{}, stores: map[AnyDependency]*store{},
		toldStatuses: map[string]KindStatus{},
	}
	for _, k := range o.kinds {
		e.states[k] = &kindState{givenUp: map[string]struct{}{}}
		if len(o.kindsLabelled(k.label)) > 1 {
			e.states[k].claims = map[string]*endpoint.Claim{}
		}
	}
	for id, d := range o.dependencies {
		e.stores[id] = newStore(d)
	}
	return e
}

func (e *engine) run(parent context.Context) error {
	ctx, stop := context.WithCancel(parent)
	defer e.workers.Wait()
	defer stop()
	e.done = ctx.Done()
	var err error
	e.follow, err = e.feed.open(ctx, e.inputs, e)
	if err != nil {
		return err
	}
	for _, k := range e.kinds {
		e.start(e.inputOf[k])
	}
	for e.takeMail(ctx) {
		e.readDependents()
		if err := e.review(ctx); err != nil {
			return err
		}
	}
	return nil
}

// takeMail waits for mail, and handles all that has arrived. It returns false once ctx has ended.
func (e *engine) takeMail(ctx context.Context) bool {
	select {
	case handle := <-e.mailbox:
		handle()
	case <-ctx.Done():
	}
	for n := len(e.mailbox); n > 0 && ctx.Err() == nil; n-- {
		handle := <-e.mailbox
		handle()
	}
	return ctx.Err() == nil
}

// post has the engine's goroutine call handle. It and the three methods below are for feeds.
func (e *engine) post(handle func()) {
	select {
	case e.mailbox <- handle:
	case <-e.done:
	}
}

func (e *engine) postChange(in *input, c change) {
	e.post(func() {
		if !e.edits.hides(in, c) {
			e.apply(in, c)
		}
	})
}

func (e *engine) postStatus(in *input, status informer.Status) {
	e.post(func() {
		wasSynced := e.statuses[in].Synced
		e.statuses[in] = status
		if !wasSynced {
			e.dependents.touchReaders(func(q query) bool { return e.inputOfQuery(q) == in })
		}
	})
}

// postUpdate passes on an update that is about no object, after all that was posted before it.
func (e *engine) postUpdate(u Update) {
	e.post(func() {
		e.readDependents()
		e.receiver.update(u)
	})
}

func (e *engine) start(in *input) {
	if _, started := e.statuses[in]; !started {
		e.statuses[in] = informer.Status{}
		e.workers.Go(func() { e.follow(in) })
	}
}

func (e *engine) inputOfQuery(q query) *input { return e.inputOf[e.dependencies[q.dependency]] }

// apply hands a change to each view of its input.
func (e *engine) apply(in *input, c change) {
	for i, v := range in.views {
		old, now := c.Old.at(i), c.New.at(i)
		switch v := v.(type) {
		case *kind:
			e.count(v, c, old, now)
			if !old.equal(now) {
				e.applyToKind(v, c, old, now)
			}
		case *dependency:
			if !old.equal(now) {
				e.dependents.touch(e.stores[v.id].set(c.Key, now.kept), c.Witnessed)
			}
		}
	}
}

func (e *engine) applyToKind(k *kind, c change, old, now reduction) {
	id := objectID{kind: k, key: c.Key}
	if now.kept != nil {
		e.dependents.put(id, now.kept.(*keptObject), old.claim, c.Witnessed)
		return
	}
	told := old.claim
	if old.kept != nil {
		told = e.dependents.remove(id)
	}
	e.tell(k, told, now.claim, c.Witnessed)
}

// readDependents reads the objects whose own state or lookups have changed.
func (e *engine) readDependents() {
	for _, d := range e.dependents.takeTouched() {
		r := d.kind.newReading(d.kind.restored(d.kept), e.find)
		r.claim.Resource = d.kept.resource // This is the same text, which is then in memory once.
		claim := r.run().Claim
		e.dependents.setQueries(d, r.queries, r.waiting)
		if r.waiting {
			continue
		}
		e.inputOf[d.kind].shareTargets(claim)
		e.countReading(d, r.trace.Dropped != "")
		if e.tell(d.kind, d.told, claim, d.cause == witnessedCause) {
			d.told = claim
		}
		d.cause = noCause
	}
}

// find implements [finder], and starts the input that it needs.
func (e *engine) find(q query) ([]any, error) {
	if q.by == byResolving {
		return e.resolved(q.key)
	}
	in := e.inputOfQuery(q)
	e.start(in)
	switch status := e.statuses[in]; {
	case status.Synced:
		return e.stores[q.dependency].find(q), nil
	case status.Err != nil:
		return nil, status.Err
	}
	return nil, errNotSynced
}

// tell passes on a claim, and reports whether it differs from the one told before.
func (e *engine) tell(k *kind, told, claim *endpoint.Claim, witnessed bool) bool {
	if sameClaim(told, claim) {
		return false
	}
	// A file that was cut short or written by a failed command looks just like one that was edited.
	if _, fromFiles := e.feed.(*manifests); fromFiles && !e.edits.isLaid() && givesUp(told, claim) {
		witnessed = false
	}
	resource := cmp.Or(claim, told).Resource
	e.receiver.update(Update{Resource: resource, Claim: e.claimOfResource(k, resource, claim), Witnessed: witnessed})
	return true
}

// review reports the kinds whose status has changed, and ends the start once each has a status.
func (e *engine) review(ctx context.Context) error {
	known := true
	for _, k := range e.kinds {
		e.updateProbe(ctx, k)
		known = e.updateStatus(k) && known
	}
	if e.synced || !known {
		return nil
	}
	if err := e.nothingReadable(); err != nil {
		return err
	}
	if e.edits != nil && !e.edits.isLaid() {
		e.edits.lay(e.inputs, e.apply)
		e.readDependents()
		return e.review(ctx)
	}
	e.synced = true
	for _, k := range e.kinds {
		e.tellStatus(k.label)
	}
	e.receiver.synced()
	return nil
}

// nothingReadable returns why no kind can be read, or nil if one can.
func (e *engine) nothingReadable() error {
	var causes []error
	for _, k := range e.kinds {
		status := e.statuses[e.inputOf[k]]
		if status.Synced {
			return nil
		}
		causes = append(causes, status.Err)
	}
	return errors.Join(causes...)
}
