package source

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const kustomizeAdvice = "give the output of `kubectl kustomize` in its place, or exclude the folder"

func isKustomizationName(name string) bool {
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

// kustomization is what a kustomization file means for the objects of its folder.
type kustomization struct {
	// inside are the files and folders that it lists below its own, and outside the others.
	inside, outside []string
	// changes says how it alters the objects that it lists, and adds how it brings in others.
	changes, adds error
}

// readKustomization returns nil for a file of that name that holds something else, as Flux's do.
func readKustomization(path string) (*kustomization, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, syntaxProblem(data, err)
	}
	if document.IsZero() || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it lists no resources")
	}
	k := &kustomization{}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		key, value := pair[0], pair[1]
		if key.Value == "apiVersion" && strings.Contains(value.Value, "/") && !strings.HasPrefix(value.Value, "kustomize.config.k8s.io/") {
			return nil, nil
		}
		if value.Tag != "!!null" && (value.Value != "" || len(value.Content) > 0) {
			k.addField(key, value)
		}
	}
	return k, nil
}

func (k *kustomization) addField(key, value *yaml.Node) {
	switch strings.ToLower(key.Value) {
	case "apiversion", "kind", "metadata", "images", "replicas", "configmapgenerator", "secretgenerator",
		"generatoroptions", "sortoptions", "buildmetadata", "configurations", "crds", "openapi":
		// These have no bearing on names and targets.
	case "resources", "bases":
		if value.Kind != yaml.SequenceNode {
			k.adds = fmt.Errorf("line %d: %s is not a list", key.Line, key.Value)
		}
		for _, item := range value.Content {
			k.addResource(item)
		}
	case "components", "generators", "helmcharts", "helmchartinflationgenerator":
		k.adds = fmt.Errorf("line %d: the field %s can add and change objects", key.Line, key.Value)
	default:
		if k.changes == nil {
			k.changes = fmt.Errorf("line %d: the field %.63s changes the objects", key.Line, key.Value)
		}
	}
}

func (k *kustomization) addResource(item *yaml.Node) {
	isRemote := strings.ContainsAny(item.Value, ":?") || strings.HasPrefix(item.Value, "github.com/")
	if !isRemote && filepath.IsLocal(item.Value) {
		k.inside = append(k.inside, item.Value)
		return
	}
	// A URL is not quoted, since it may hold a token.
	k.adds = fmt.Errorf("line %d: a resource is outside the folder", item.Line)
	if !isRemote {
		k.outside = append(k.outside, item.Value)
	}
}

// walkKustomization reports whether the folder has a kustomization. If so, it takes just what that
// lists, since Kustomize applies nothing else, or refuses the folder if the files are not what is applied.
func (s *scanner) walkKustomization(folder string, entries []fs.DirEntry, above []fs.FileInfo) bool {
	i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return isKustomizationName(entry.Name()) })
	if i < 0 {
		return false
	}
	name := entries[i].Name()
	path := filepath.Join(folder, name)
	if s.excluded.match(path) {
		return false
	}
	k, err := readKustomization(path)
	if err != nil {
		s.failed[folder] = fmt.Errorf("%s: %w", name, withoutPath(err))
		return true
	}
	if k == nil {
		return false
	}

	listed := newScanner(s.excluded, s.inputs)
	listed.bases = s.bases
	for _, resource := range k.inside {
		listed.addListed(folder, resource, above)
	}
	cause := k.adds
	if k.changes != nil && (k.adds != nil || listed.mayHoldAny()) {
		cause = k.changes
	}
	if cause == nil {
		maps.Copy(s.files, listed.files)
		maps.Copy(s.failed, listed.failed)
		return true
	}
	s.failed[folder] = fmt.Errorf("%s, %w; %s", name, cause, kustomizeAdvice)
	for _, resource := range k.outside {
		s.bases[filepath.Join(folder, resource)] = path
	}
	return true
}

// addListed takes a file or folder that the kustomization of folder lists.
func (s *scanner) addListed(folder, resource string, above []fs.FileInfo) {
	for part := filepath.Clean(resource); part != "."; part = filepath.Dir(part) {
		if s.excluded.match(filepath.Join(folder, part)) {
			return
		}
	}
	path := filepath.Join(folder, resource)
	switch info, err := os.Stat(path); {
	case err != nil:
		s.failed[path] = fmt.Errorf("a kustomization lists it: %w", withoutPath(err))
	case info.IsDir():
		s.walk(path, info, above)
	case info.Mode().IsRegular():
		s.files[path] = info
	}
}

// mayHoldAny reports whether any file that was found may hold an object that is read.
func (s *scanner) mayHoldAny() bool {
	for path := range s.files {
		data, err := readText(path)
		if err != nil || mayHold(data, s.inputs) {
			return true
		}
	}
	return len(s.failed) > 0
}

// refuseBases takes out the files that a refused kustomization builds on. Their hosts and targets
// may be placeholders.
func (s *scanner) refuseBases() {
	for _, base := range slices.Sorted(maps.Keys(s.bases)) {
		for path := range s.files {
			if below, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(below) {
				delete(s.files, path)
				s.failed[base] = fmt.Errorf("it is a base of %q; %s", s.bases[base], kustomizeAdvice)
			}
		}
	}
}
