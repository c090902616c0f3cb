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

	"github.com/sirupsen/logrus"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FilePrefix starts the resource of an Unreadable claim, and is followed by the path.
const FilePrefix = "file/"

// FromManifests reads objects from YAML or JSON files, and from those below folders, and follows
// edits. A pipe is read now, and only once. An object without a namespace is in "default", or in
// opts.Namespaces if that holds just one. No change that gives up a name counts as witnessed.
//
// A file or folder that cannot be read withdraws nothing. It is told of as the resource
// "file/PATH", whose claim is Unreadable until it is fixed. While there is such a claim, the
// receiver cannot know that an object of which it has not heard is gone.
func FromManifests(paths []string, opts Options) (*Objects, error) {
	o, err := newObjects(opts)
	if err != nil {
		return nil, err
	}
	o.feed, err = newManifests(paths, o)
	if err != nil {
		return nil, err
	}
	return o, nil
}

// manifests is the feed of files.
type manifests struct {
	// namespace is that of an object that names none.
	namespace string
	// onDefaultNamespace, if set, is told of each such object.
	onDefaultNamespace func(metav1.Object)
	roots              []root
	log                logrus.FieldLogger
}

// root is a path that the user named.
type root struct {
	path   string
	folder bool
	// pipe is the content of a pipe, and info its state when it was read. Both are nil otherwise.
	pipe []byte
	info fs.FileInfo
}

func newManifests(paths []string, o *Objects) (*manifests, error) {
	if len(paths) == 0 {
		return nil, errors.New("no manifests were named")
	}
	m := &manifests{namespace: "default", log: o.log}
	if namespaces := o.kinds[0].filter.namespaces; len(namespaces) == 1 {
		m.namespace = namespaces[0]
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, pathProblem(path, err)
		}
		r := root{path: filepath.Clean(path), folder: info.IsDir()}
		if !r.folder && !info.Mode().IsRegular() {
			r.pipe, err = readText(path)
			if err != nil {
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

// readAll visits the objects of every file that can be read, and returns why the others cannot.
func (m *manifests) readAll(inputs []*input, visit func(*input, metav1.Object)) (problems []error) {
	type parsed struct {
		in     *input
		object metav1.Object
	}
	found := m.scan()
	for _, path := range slices.Sorted(maps.Keys(found.files)) {
		var objects []parsed
		parser := manifestParser{namespace: m.namespace, inputs: inputs, visit: func(in *input, object metav1.Object) {
			objects = append(objects, parsed{in, object})
		}}
		parser.onDefaultNamespace = m.onDefaultNamespace
		data, err := m.content(path)
		if err == nil {
			err = parser.parse(data)
		}
		if err != nil {
			found.failed[path] = err
			continue
		}
		for _, p := range objects {
			visit(p.in, p.object)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found.failed)) {
		problems = append(problems, pathProblem(path, found.failed[path]))
	}
	return problems
}

func (m *manifests) each(_ context.Context, in *input, visit func(metav1.Object, error)) error {
	for _, problem := range m.readAll([]*input{in}, func(_ *input, object metav1.Object) { visit(object, nil) }) {
		m.log.Warn(problem)
	}
	return nil
}

func (*manifests) hidesAny(context.Context, *input) bool { return false }

// fileScan is what one look at the roots found.
type fileScan struct {
	files map[string]fs.FileInfo
	// failed holds the paths at or below which nothing is known.
	failed map[string]error
}

func (m *manifests) scan() fileScan {
	found := fileScan{files: map[string]fs.FileInfo{}, failed: map[string]error{}}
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
func (s *fileScan) walk(folder string, above []fs.FileInfo) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		s.failed[folder] = err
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
				s.failed[path] = err
			}
		case info.IsDir():
			if !slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				s.walk(path, append(above, info))
			}
		case manifest && info.Mode().IsRegular():
			s.files[path] = info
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
func (s *fileScan) covers(path string) bool {
	for s.failed[path] == nil {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}
