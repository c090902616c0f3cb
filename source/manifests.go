package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	networkingv1 "k8s.io/api/networking/v1"
)

// FilePrefix starts the resource of a claim by which a file or folder tells of its problem.
const FilePrefix = "file/"

// FromManifests reads Ingresses from YAML or JSON files, and from those below folders, and follows
// edits. A pipe is read now, and only once. An Ingress without a namespace is in "default", or in
// opts.Namespaces if that holds just one.
//
// A file or folder that cannot be read withdraws nothing. It is told of as the resource
// "file/PATH", whose claim has a Problem until it is mended. While there is such a claim, the
// receiver cannot know that an Ingress of which it has not heard is gone.
func FromManifests(paths []string, opts Options) (*Ingresses, error) {
	return newIngresses(opts, func(t *Translator) (feed, error) { return newManifests(paths, t) })
}

type manifests struct {
	translator *Translator
	namespace  string
	roots      []root
}

// root is a path that the user named.
type root struct {
	path   string
	folder bool
	// pipe is the content of a pipe, and info its state when it was read. Both are nil otherwise.
	pipe []byte
	info fs.FileInfo
}

func newManifests(paths []string, t *Translator) (*manifests, error) {
	if len(paths) == 0 {
		return nil, errors.New("no manifests were named")
	}
	m := &manifests{translator: t, namespace: "default"}
	if len(t.filter.namespaces) == 1 {
		m.namespace = t.filter.namespaces[0]
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, pathProblem(path, err)
		}
		r := root{path: filepath.Clean(path), folder: info.IsDir()}
		if !r.folder && !info.Mode().IsRegular() {
			if r.pipe, err = readText(path); err != nil {
				return nil, pathProblem(path, err)
			}
			r.info = info
		}
		m.roots = append(m.roots, r)
	}
	return m, nil
}

// pathProblem names the path once, and keeps the message on one line.
func pathProblem(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %q: %.500s", path, strings.Join(strings.Fields(err.Error()), " "))
}

// readText returns the content of a file as UTF-8.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text bytes.Buffer
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), MaxManifestSize)) + bytes.MinRead)
	}
	bounded := &io.LimitedReader{R: file, N: MaxManifestSize + 1}
	_, err = text.ReadFrom(transform.NewReader(bounded, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if bounded.N == 0 {
		return nil, fmt.Errorf("it is larger than %d MiB; split it", MaxManifestSize>>20)
	}
	return text.Bytes(), err
}

// content returns the text of a file.
func (m *manifests) content(path string) ([]byte, error) {
	if i := slices.IndexFunc(m.roots, func(r root) bool { return r.path == path && r.info != nil }); i >= 0 {
		return m.roots[i].pipe, nil
	}
	return readText(path)
}

// readAll visits the Ingresses of every file that can be read, and returns why the others cannot.
func (m *manifests) readAll(visit func(*networkingv1.Ingress)) (problems []error) {
	found := m.scan()
	for _, path := range slices.Sorted(maps.Keys(found.files)) {
		var parts []part[*networkingv1.Ingress]
		data, err := m.content(path)
		if err == nil {
			parts, err = parseManifest(data, m.namespace, nil, func(ing *networkingv1.Ingress) *networkingv1.Ingress { return ing })
		}
		if err != nil {
			found.failed[path] = err
			continue
		}
		for _, ing := range keptIn(parts) {
			visit(ing)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found.failed)) {
		problems = append(problems, pathProblem(path, found.failed[path]))
	}
	return problems
}

func (m *manifests) each(_ context.Context, visit func(*networkingv1.Ingress)) error {
	for _, problem := range m.readAll(visit) {
		m.translator.opts.logger().Warn(problem)
	}
	return nil
}

// listing is what one look at the roots found.
type listing struct {
	files map[string]fs.FileInfo
	// failed holds the paths at or below which nothing is known.
	failed map[string]error
}

func (m *manifests) scan() listing {
	found := listing{files: map[string]fs.FileInfo{}, failed: map[string]error{}}
	for _, r := range m.roots {
		switch info, err := os.Stat(r.path); {
		case r.info != nil:
			found.files[r.path] = r.info
		case err == nil && info.IsDir():
			found.walk(r.path, []fs.FileInfo{info})
		case err == nil:
			found.files[r.path] = info
		case r.folder || !removed(r.path):
			found.failed[r.path] = err
		}
	}
	return found
}

// walk lists a folder. Hidden entries are skipped: .git, editors' files, a ConfigMap's versions.
func (l *listing) walk(folder string, above []fs.FileInfo) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.failed[folder] = err
		return
	}
	for _, entry := range entries {
		manifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name())))
		if strings.HasPrefix(entry.Name(), ".") || !manifest && entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(path); {
		case err != nil:
			if (manifest || entry.IsDir()) && !removed(path) {
				l.failed[path] = err
			}
		case info.IsDir():
			if !slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				l.walk(path, append(above, info))
			}
		case manifest && info.Mode().IsRegular():
			l.files[path] = info
		}
	}
}

// removed reports whether path is missing from a folder that is still there. A link that leads
// nowhere is not missing.
func removed(path string) bool {
	_, err := os.Lstat(path)
	_, folderErr := os.Stat(filepath.Dir(path))
	return errors.Is(err, fs.ErrNotExist) && folderErr == nil
}

// covers reports whether path is, or lies below, something that could not be read.
func (l *listing) covers(path string) bool {
	for l.failed[path] == nil {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}
