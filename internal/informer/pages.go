package informer

import (
	"bytes"
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

const (
	// A page is held whole while it is decoded, and each page costs the server a pass over all
	// keys. So a large listing has a fixed number of pages, and a page stays in proportion to what
	// is kept anyway.
	pagesPerListing = 40
	minPageSize     = 250
	maxPageSize     = 4000
	// slowPage keeps pages small on a slow link, since the server ends a request after a minute.
	slowPage = 5 * time.Second
)

// page is one answer of a listing, with its items not yet decoded. Its memory can take a later page.
type page struct {
	meta metav1.ListMeta
	// size is the number of items that was asked for, and took is how long they took to arrive.
	size int64
	took time.Duration

	body       bytes.Buffer
	isProtobuf bool
	envelope   runtime.Unknown
}

// nextSize returns the size for the page after p. Before is the number of items that came before p.
func (p *page) nextSize(before int64) int64 {
	if p.took > slowPage {
		return minPageSize
	}
	total := before + p.size + ptr.Deref(p.meta.RemainingItemCount, 0) // With a selector, the server does not count.
	return min(max(minPageSize, total/pagesPerListing), maxPageSize)
}

// list hands every object to visit, and returns the resource version that all of them are from.
// It asks for the latest state, which a server that lags behind cannot answer from its cache.
//
// The server prepares each page while the one before it is decoded.
func (a *api) list(ctx context.Context, visit visitor) (version string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	var fetching sync.WaitGroup
	defer fetching.Wait()
	defer cancel()

	options := metav1.ListOptions{LabelSelector: a.LabelSelector, FieldSelector: a.FieldSelector, Limit: minPageSize}
	current, next := &page{}, &page{}
	var listed int64
	fetchErr := a.fetchPage(ctx, options, current)
	for fetchErr == nil {
		isLast := current.meta.Continue == ""
		if !isLast {
			options.Continue = current.meta.Continue
			options.Limit = current.nextSize(listed)
			fetching.Go(func() { fetchErr = a.fetchPage(ctx, options, next) })
		}
		if err := a.codec.decodeItems(current, visit); err != nil {
			return "", a.describe("list", err)
		}
		if isLast {
			return current.meta.ResourceVersion, nil
		}
		fetching.Wait()
		listed += current.size
		current, next = next, current
	}
	return "", fetchErr
}

// probe returns the cluster's present resource version, and whether there is any object. It leaves
// out the selectors, with which the server might have to read every object to find one.
func (a *api) probe(ctx context.Context) (version string, found bool, err error) {
	var first page
	if err := a.fetchPage(ctx, metav1.ListOptions{Limit: 1}, &first); err != nil {
		return "", false, err
	}
	if err := a.codec.decodeItems(&first, func(metav1.Object, error) { found = true }); err != nil {
		return "", false, a.describe("list", err)
	}
	return first.meta.ResourceVersion, found, nil
}

func (a *api) fetchPage(ctx context.Context, options metav1.ListOptions, into *page) error {
	began := time.Now()
	body, err := a.open(ctx, options)
	if err != nil {
		return a.describe("list", err)
	}
	defer body.Close()
	into.body.Reset()
	if _, err := into.body.ReadFrom(body); err != nil {
		return a.describe("list", err)
	}
	into.size = options.Limit
	into.took = time.Since(began)
	if err := a.codec.decodeListMeta(into); err != nil {
		return a.describe("list", err)
	}
	return nil
}
