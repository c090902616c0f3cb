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
	"strconv"
	"strings"

	"github.com/sirupsen/logrus"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FilePrefix starts the resource of an Unreadable claim, and is followed by the path.
const FilePrefix = "file/"

// standardInput is the path that stands for it.
const standardInput = "-"

// FromManifests reads objects from YAML or JSON files, and from those below folders, and follows
// edits. A pipe, or "-" for standard input, is read now, and only once. An object without a namespace
// is in "default", or in opts.Namespaces if that holds just one. No change that gives up a name counts
// as witnessed. In a folder, files that cannot hold a kind that is read are passed over.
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
	excluded           exclusions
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
	var err error
	m.excluded, err = parseExclusions(o.kinds[0].opts.ExcludePaths)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		r, err := newRoot(path)
		if err != nil {
			return nil, pathProblem(path, err)
		}
		m.roots = append(m.roots, r)
	}
	return m, nil
}

func newRoot(path string) (root, error) {
	if path == standardInput {
		info, err := os.Stdin.Stat()
		if err != nil {
			return root{}, err
		}
		text, err := readAllText(os.Stdin)
		return root{path: path, pipe: text, info: info}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return root{}, err
	}
	r := root{path: filepath.Clean(path), folder: info.IsDir()}
	switch {
	case r.folder:
	case !info.Mode().IsRegular():
		r.info = info
		r.pipe, err = readText(path)
	case isKustomizationName(info.Name()):
		// A kustomization stands for its folder. If it does not parse, the scan says so.
		if k, err := readKustomization(path); k != nil || err != nil {
			r = root{path: filepath.Dir(path), folder: true}
		}
	}
	return r, err
}

// pathProblem names the path once, and keeps the message on one line.
func pathProblem(path string, err error) error {
	name := strconv.Quote(path)
	if path == standardInput {
		name = "standard input"
	}
	return fmt.Errorf("cannot read %s: %.700s", name, strings.Join(strings.Fields(withoutPath(err).Error()), " "))
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// readText returns the content of a file as UTF-8.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAllText(file)
}

func readAllText(file *os.File) ([]byte, error) {
	var text bytes.Buffer
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), MaxManifestSize)) + bytes.MinRead)
	}
	bounded := &io.LimitedReader{R: file, N: MaxManifestSize + 1}
	_, err := text.ReadFrom(transform.NewReader(bounded, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if bounded.N == 0 {
		return nil, fmt.Errorf("it is larger than %d MiB; split it", MaxManifestSize>>20)
	}
	return text.Bytes(), err
}

// passesOver reports whether a file's error can be ignored. That of a file that the user named cannot.
func (m *manifests) passesOver(path string, err error) bool {
	if !isUnconcerned(err) || slices.ContainsFunc(m.roots, func(r root) bool { return r.path == path }) {
		return false
	}
	m.log.Debugf("Passing over %q, which holds no kind that is read: %v", path, err)
	return true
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
	found := m.scan(inputs)
	for _, path := range slices.Sorted(maps.Keys(found.files)) {
		var objects []parsed
		parser := manifestParser{namespace: m.namespace, inputs: inputs, visit: func(in *input, object metav1.Object) {
			objects = append(objects, parsed{in, object})
		}}
		parser.onDefaultNamespace = m.onDefaultNamespace
		data, err := m.content(path)
		if err == nil {
			err = parser.parseFile(path, data)
		}
		if err != nil {
			if !m.passesOver(path, err) {
				found.failed[path] = err
			}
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

func (m *manifests) each(_ context.Context, in *input, visit func(metav1.Object, error), _ func()) error {
	for _, problem := range m.readAll([]*input{in}, func(_ *input, object metav1.Object) { visit(object, nil) }) {
		m.log.Warn(problem)
	}
	return nil
}

func (*manifests) hidesAny(context.Context, *input) bool { return false }
