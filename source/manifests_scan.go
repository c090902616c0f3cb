package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// fileScan is what one look at the roots found.
type fileScan struct {
	files map[string]fs.FileInfo
	// failed holds the paths at or below which nothing is known.
	failed map[string]error
}

// scanner makes one fileScan.
type scanner struct {
	fileScan
	excluded exclusions
	inputs   []*input
	// bases are the paths that a refused kustomization builds on, with the file that does so.
	bases map[string]string
}

func newScanner(excluded exclusions, inputs []*input) *scanner {
	found := fileScan{files: map[string]fs.FileInfo{}, failed: map[string]error{}}
	return &scanner{fileScan: found, excluded: excluded, inputs: inputs, bases: map[string]string{}}
}

func (m *manifests) scan(inputs []*input) fileScan {
	s := newScanner(m.excluded, inputs)
	for _, r := range m.roots {
		switch info, err := os.Stat(r.path); {
		case r.info != nil:
			s.files[r.path] = r.info
		case err == nil && info.IsDir():
			s.walk(r.path, info, nil)
		case err == nil:
			s.files[r.path] = info
		case r.folder || !removed(r.path):
			s.failed[r.path] = err
		}
	}
	s.refuseBases()
	return s.fileScan
}

// walk lists a folder. Hidden entries are skipped: .git, editors' files, a ConfigMap's versions.
// above are the folders on the way to it, by which a loop of links is noticed.
func (s *scanner) walk(folder string, info fs.FileInfo, above []fs.FileInfo) {
	if slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return
	}
	above = append(above, info)
	entries, err := os.ReadDir(folder)
	if err != nil {
		s.failed[folder] = err
		return
	}
	if s.walkKustomization(folder, entries, above) {
		return
	}
	for _, entry := range entries {
		manifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name())))
		path := filepath.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || !manifest && entry.Type().IsRegular() || s.excluded.match(path) {
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			if (manifest || entry.IsDir()) && !removed(path) {
				s.failed[path] = err
			}
		case info.IsDir():
			s.walk(path, info, above)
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

// exclusions are patterns with slashes, each of which is compared with the end of a path.
type exclusions []string

func parseExclusions(patterns []string) (exclusions, error) {
	var parsed exclusions
	for _, written := range patterns {
		pattern := path.Clean(filepath.ToSlash(strings.TrimSpace(written)))
		// A pattern matches at any depth, and a folder takes along all below it.
		pattern = strings.TrimSuffix(strings.TrimPrefix(pattern, "**/"), "/**")
		for strings.HasPrefix(pattern, "../") {
			pattern = strings.TrimPrefix(pattern, "../")
		}
		if _, err := path.Match(pattern, ""); err != nil || pattern == "." || strings.Contains(pattern, "**") {
			return nil, option.Errorf("%s: %q is not a name, a path or a pattern such as charts/*/templates", option.Field("ExcludePaths"), written)
		}
		parsed = append(parsed, pattern)
	}
	return parsed, nil
}

func (e exclusions) match(file string) bool {
	if len(e) == 0 {
		return false
	}
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	elements := strings.Split(filepath.ToSlash(file), "/")
	return slices.ContainsFunc(e, func(pattern string) bool {
		end := elements[max(0, len(elements)-strings.Count(pattern, "/")-1):]
		matches, _ := path.Match(pattern, strings.Join(end, "/")) // The pattern has been checked.
		return matches
	})
}
