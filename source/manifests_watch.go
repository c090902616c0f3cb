package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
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
	claims   *ledger
	files    map[string]*manifestFile
	previous listing
	problems map[string]string
}

type manifestFile struct {
	// read is the state of the file when it was read. It is nil if that has to be done again.
	read fs.FileInfo
	// early is set if it was recent when it was read. It is read again once it no longer is.
	early bool
	err   error
	// digest is that of the content last parsed.
	digest [sha256.Size]byte
	// hidden is set from when its folder cannot be read until it is back: what became of it went unseen.
	hidden bool
	// parts hold the claims of the last content that parsed, with nil for an Ingress that has none.
	parts []part[Update]
}

func (m *manifests) newWatch(update func(Update)) *manifestWatch {
	return &manifestWatch{manifests: m, claims: newLedger(update), files: map[string]*manifestFile{}, previous: m.scan()}
}

func (m *manifests) Watch(ctx context.Context, update func(Update), synced func()) error {
	w := m.newWatch(update)
	for _, r := range m.roots {
		if err := w.previous.failed[r.path]; err != nil {
			return pathProblem(r.path, err)
		}
	}
	w.refresh(w.previous, false)
	synced()
	for pause := pollInterval; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		began := time.Now()
		found := m.scan()
		pause = min(max(pollInterval, 50*time.Since(began)), 5*time.Second) // a large tree is polled less often
		w.refresh(found, true)
	}
}

// refresh reads what has changed. It believes only what two listings in a row agree on, since a
// file that is being saved is missing or cut short for a moment.
func (w *manifestWatch) refresh(found listing, witnessed bool) {
	touched := map[string]bool{} // whether the change to each resource was witnessed
	touch := func(parts []part[Update], witnessed bool) {
		for _, u := range keptIn(parts) {
			touched[u.Resource] = witnessed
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
		stale := !sameState(info, file.read) || file.early && !isRecent(info)
		if before := file.parts; stale && w.load(path, info, file) {
			touch(slices.Concat(before, file.parts), witnessed && !file.hidden)
		}
		file.hidden = false
	}
	for path, file := range w.files {
		if found.lacks(path) && w.previous.lacks(path) {
			touch(file.parts, !file.hidden && removed(path)) // not so if its whole folder went
			delete(w.files, path)
		}
		if found.files[path] == nil && found.covers(path) {
			file.hidden = true
		}
	}
	problems := w.findProblems(found)
	w.previous = found

	// The receiver must hear of a file's Ingresses before it hears that the file is mended.
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		resource := FilePrefix + path
		w.claims.set(resource, &endpoint.Claim{Resource: resource, Problem: problems[path], Unreadable: true}, witnessed)
	}
	w.publish(touched)
	for path := range w.problems {
		if problems[path] == "" {
			w.claims.set(FilePrefix+path, nil, witnessed)
		}
	}
	w.problems = problems
}

func (l *listing) lacks(path string) bool { return l.files[path] == nil && !l.covers(path) }

func sameState(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) &&
		a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func isRecent(info fs.FileInfo) bool { return time.Since(info.ModTime()).Abs() < timestampGrain }

// load reads a file, and reports whether it has new content that parses.
func (w *manifestWatch) load(path string, info fs.FileInfo, file *manifestFile) bool {
	file.read, file.early = info, isRecent(info)
	data, err := w.content(path)
	if err != nil {
		file.err, file.digest = err, [sha256.Size]byte{}
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			file.read = nil
		}
		return false
	}
	digest := sha256.Sum256(data)
	if digest == file.digest {
		return false
	}
	parts, err := parseManifest(data, w.namespace, file.parts, func(ing *networkingv1.Ingress) Update {
		return Update{Resource: resourceOf(ing), Claim: w.translator.Claim(ing)}
	})
	if file.digest, file.err = digest, err; err == nil {
		file.parts = parts
	}
	return err == nil
}

// findProblems keeps a folder's problem for one more listing, by when its files have been read.
func (w *manifestWatch) findProblems(found listing) map[string]string {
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

// publish passes on the claims of the touched resources, whichever files now define them.
func (w *manifestWatch) publish(touched map[string]bool) {
	if len(touched) == 0 {
		return
	}
	claims, origins := map[string]*endpoint.Claim{}, map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(w.files)) {
		for _, u := range keptIn(w.files[path].parts) {
			if _, wanted := touched[u.Resource]; !wanted || u.Claim == nil {
				continue
			}
			switch first := claims[u.Resource]; {
			case first == nil:
				claims[u.Resource], origins[u.Resource] = u.Claim.Clone(), path
			case !first.Equal(u.Claim):
				first.Names, first.Targets = sortedSet(append(first.Names, u.Claim.Names...)), nil
				first.Problem = fmt.Sprintf("it is defined in %q and again, differently, in %q; remove one", origins[u.Resource], path)
			}
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(touched)) {
		w.claims.set(resource, claims[resource], touched[resource])
	}
}
