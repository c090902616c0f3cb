package source

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"
)

// part is a stretch of a file, as a rule one document, with what was kept of each Ingress in it.
type part[T any] struct {
	digest [sha256.Size]byte
	kept   []T
}

func keptIn[T any](parts []part[T]) (kept []T) {
	for _, p := range parts {
		kept = append(kept, p.kept...)
	}
	return kept
}

// parseManifest parses a YAML or JSON stream in UTF-8, but not the parts of it that are among before. It
// calls keep for each Ingress, from several goroutines.
func parseManifest[T any](data []byte, namespace string, before []part[T], keep func(*networkingv1.Ingress) T) ([]part[T], error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty, as a command that failed leaves it; if that is meant, remove it or write a comment in it")
	}
	// YAML takes most JSON, but neither several values in a row nor every escape.
	texts, isJSON := splitJSON(data)
	add := manifestParser.addJSON
	if !isJSON {
		texts, add = splitYAML(data), manifestParser.addYAML
	}
	parse := func(text []byte) (kept []T, err error) {
		err = add(manifestParser{namespace, func(ing *networkingv1.Ingress) { kept = append(kept, keep(ing)) }}, text)
		return kept, err
	}
	parts, err := parseParts(texts, before, parse)
	if err != nil && !isJSON && len(texts) > 1 {
		// Line numbers, directives and anchors reach from one document into the next.
		return parseParts([][]byte{data}, nil, parse)
	}
	return parts, err
}

// parseParts returns the error of the first text that has one.
func parseParts[T any](texts [][]byte, before []part[T], parse func([]byte) ([]T, error)) ([]part[T], error) {
	known := make(map[[sha256.Size]byte][]T, len(before))
	for _, p := range before {
		known[p.digest] = p.kept
	}
	parts, errs := make([]part[T], len(texts)), make([]error, len(texts))
	changed := make(chan int, len(texts))
	for i, text := range texts {
		digest := sha256.Sum256(text)
		kept, found := known[digest]
		if parts[i] = (part[T]{digest, kept}); !found {
			changed <- i
		}
	}
	close(changed)
	var workers sync.WaitGroup
	for range min(len(changed), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := range changed {
				if parts[i].kept, errs[i] = parse(texts[i]); errs[i] != nil {
					return
				}
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return parts, nil
}

func splitJSON(data []byte) (documents [][]byte, ok bool) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, document)
	}
}

// splitYAML cuts before each line that starts with the marker "---", which YAML forbids within a document.
func splitYAML(data []byte) (documents [][]byte) {
	start, end := 0, 0
	for line := range bytes.Lines(data) {
		if end > 0 && len(line) > 3 && string(line[:3]) == "---" && slices.Contains([]byte(" \t\r\n"), line[3]) {
			documents, start = append(documents, data[start:end]), end
		}
		end += len(line)
	}
	return append(documents, data[start:])
}
