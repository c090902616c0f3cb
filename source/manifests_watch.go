package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

const (
	// Polling works alike for editors that rename, swapped links and network file systems.
	pollInterval = 200 * time.Millisecond
	// A second edit this soon after the first may leave the same modification time.
	timestampGrain = 2 * time.Second
)

// manifestWatch is the state of one Watch over files.
type manifestWatch struct {
	*manifests
	to       *engine
	inputs   []*input
	told     map[*input]tracker
	files    map[string]*manifestFile
	previous fileScan
	// problems are those that have been told, by path.
	problems map[string]string
}

type manifestFile struct {
	// read is the state of the file when it was read. It is nil if that has to be done again.
	read fs.FileInfo
	// early is set if it was recent when it was read. It is read again once it no longer is.
	early bool
	err   error
	// objects are those of the last content that parsed.
	objects []definition
}

// definition is one object in a file.
type definition struct {
	id      definitionID
	reduced reductions
}

type definitionID struct {
	// input is an index into the inputs of the watch.
	input int
	key   string
}

// open reads all inputs from the start, since one pass over a file serves them all.
func (m *manifests) open(ctx context.Context, inputs []*input, to *engine) (func(*input), error) {
	w := &manifestWatch{
		manifests: m, to: to, inputs: inputs, told: map[*input]tracker{}, files: map[string]*manifestFile{}, previous: m.scan(inputs),
	}
	for _, r := range m.roots {
		if err := w.previous.failed[r.path]; err != nil {
			return nil, pathProblem(r.path, err)
		}
	}
	for _, in := range inputs {
		w.told[in] = tracker{}
	}
	to.workers.Go(func() { w.run(ctx) })
	return func(*input) {}, nil
}

func (w *manifestWatch) run(ctx context.Context) {
	w.refresh(w.previous, false)
	for _, in := range w.inputs {
		w.to.postStatus(in, informer.Status{Synced: true})
	}
	interval := pollInterval
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		began := time.Now()
		found := w.scan(w.inputs)
		interval = min(max(pollInterval, 50*time.Since(began)), 5*time.Second) // A large tree is polled less often.
		w.refresh(found, true)
	}
}

// refresh reads what has changed. It believes only what two scans in a row agree on, since a file
// that is being saved is missing or cut short for a moment.
func (w *manifestWatch) refresh(found fileScan, witnessed bool) {
	touched := map[definitionID]bool{}
	touch := func(objects []definition) {
		for _, d := range objects {
			touched[d.id] = true
		}
	}
	for path, info := range found.files {
		if !sameState(info, w.previous.files[path]) {
			continue
		}
		file := w.files[path]
		if file == nil {
			file = &manifestFile{}
			w.files[path] = file
		}
		if !sameState(info, file.read) || file.early && !isRecent(info) {
			touch(file.objects)
			w.load(path, info, file)
			touch(file.objects)
		}
	}
	for path, file := range w.files {
		if found.lacks(path) && w.previous.lacks(path) {
			touch(file.objects)
			delete(w.files, path)
		}
	}
	problems := w.findProblems(found)
	w.previous = found

	// The receiver must hear of a file's objects before it hears that the file is fixed.
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		if problems[path] != w.problems[path] {
			claim := &endpoint.Claim{Resource: FilePrefix + path, Problem: problems[path], Unreadable: true}
			w.to.postUpdate(Update{Resource: claim.Resource, Claim: claim, Witnessed: witnessed})
		}
	}
	w.publish(touched, witnessed)
	for path := range w.problems {
		if problems[path] == "" {
			w.to.postUpdate(Update{Resource: FilePrefix + path, Witnessed: witnessed})
		}
	}
	w.problems = problems
}

func (s *fileScan) lacks(path string) bool { return s.files[path] == nil && !s.covers(path) }

func sameState(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) &&
		a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func isRecent(info fs.FileInfo) bool { return time.Since(info.ModTime()).Abs() < timestampGrain }

// load reads a file. One that cannot be read or parsed keeps the objects that it had.
func (w *manifestWatch) load(path string, info fs.FileInfo, file *manifestFile) {
	file.read = info
	file.early = isRecent(info)
	data, err := w.content(path)
	if err != nil {
		file.err = err
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			file.read = nil
		}
		return
	}
	var objects []definition
	parser := manifestParser{namespace: w.namespace, inputs: w.inputs, visit: func(in *input, object metav1.Object) {
		id := definitionID{input: slices.Index(w.inputs, in), key: keyOf(object.GetNamespace(), object.GetName())}
		objects = append(objects, definition{id: id, reduced: in.reduce(object, nil)})
	}}
	file.err = parser.parseFile(path, data)
	// A file that had objects may have been cut short, whatever is left of it.
	if len(file.objects) == 0 && w.passesOver(path, file.err) {
		file.err = nil
		return
	}
	if file.err == nil {
		file.objects = objects
	}
}

// findProblems keeps a folder's problem for one more scan, by when its files have been read.
func (w *manifestWatch) findProblems(found fileScan) map[string]string {
	problems := map[string]string{}
	for _, failed := range []map[string]error{w.previous.failed, found.failed} {
		for path, err := range failed {
			problems[path] = pathProblem(path, err).Error()
		}
	}
	for path, file := range w.files {
		if file.err != nil {
			problems[path] = pathProblem(path, file.err).Error()
		}
	}
	return problems
}

// publish passes on the touched objects, whichever files now define them.
func (w *manifestWatch) publish(touched map[definitionID]bool, witnessed bool) {
	if len(touched) == 0 {
		return
	}
	present := map[definitionID]reductions{}
	origins := map[definitionID]string{}
	for _, path := range slices.Sorted(maps.Keys(w.files)) {
		for _, d := range w.files[path].objects {
			switch {
			case !touched[d.id]:
			case present[d.id] == nil:
				present[d.id] = d.reduced
				origins[d.id] = path
			default:
				problem := fmt.Sprintf("it is defined in %q and again, differently, in %q; remove one", origins[d.id], path)
				present[d.id] = merged(w.inputs[d.id.input], d.id.key, present[d.id], d.reduced, problem)
			}
		}
	}
	inOrder := func(a, b definitionID) int { return cmp.Or(cmp.Compare(a.input, b.input), cmp.Compare(a.key, b.key)) }
	for _, id := range slices.SortedFunc(maps.Keys(touched), inOrder) {
		in := w.inputs[id.input]
		if c, changed := w.told[in].set(id.key, present[id], witnessed); changed {
			w.to.postChange(in, c)
		}
	}
}

// merged joins two definitions of one object. If both ask for something, and differ, the object has
// the problem. An object that is only looked up keeps its first definition.
func merged(in *input, key string, first, second reductions, problem string) reductions {
	joined := slices.Clone(first)
	for i, v := range in.views {
		k, isKind := v.(*kind)
		switch a, b := first[i], second[i]; {
		case a.claim == nil && a.kept == nil && b.passes:
			joined[i] = b
		case !isKind || a.equal(b) || b.claim == nil && b.kept == nil:
		default:
			names := sortedSet(slices.Concat(a.claim.AllNames(), b.claim.AllNames()))
			claim := &endpoint.Claim{Resource: k.resourceAt(key), Object: k.objectTypes[0], Names: names, Problem: problem}
			joined[i] = reduction{passes: true, claim: claim}
		}
	}
	return joined
}
