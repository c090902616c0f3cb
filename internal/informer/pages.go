package informer

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// Each page costs the server a pass over all keys, so pages grow as far as it can be asked to hold.
	minPageSize = 250
	maxPageSize = 4000
	// slowPage keeps pages small on a slow link, since the server ends a request after a minute.
	slowPage = 5 * time.Second
)

// list hands every object to visit, and returns the resource version that all of them are from.
// It asks for the latest state, which a server that lags behind cannot answer from its cache.
func (a *api) list(ctx context.Context, visit visitor) (version string, err error) {
	options := metav1.ListOptions{LabelSelector: a.LabelSelector, FieldSelector: a.FieldSelector, Limit: minPageSize}
	for {
		began := time.Now()
		page, err := a.readPage(ctx, options, visit)
		if err != nil || page.Continue == "" {
			return page.ResourceVersion, err
		}
		options.Continue = page.Continue
		options.Limit = min(4*options.Limit, maxPageSize)
		if time.Since(began) > slowPage {
			options.Limit = minPageSize
		}
	}
}

// probe returns the cluster's present resource version, and the number of objects. It leaves out the
// selectors, with which the server might have to read every object to find one.
func (a *api) probe(ctx context.Context) (version string, count int64, err error) {
	page, err := a.readPage(ctx, metav1.ListOptions{Limit: 1}, func(metav1.Object, error) { count++ })
	if page.RemainingItemCount != nil {
		count += *page.RemainingItemCount
	}
	return page.ResourceVersion, count, err
}

func (a *api) readPage(ctx context.Context, options metav1.ListOptions, visit visitor) (metav1.ListMeta, error) {
	answer, err := a.open(ctx, options)
	if err != nil {
		return metav1.ListMeta{}, a.describe("list", err)
	}
	defer answer.Close()
	page, err := a.codec.readList(answer, visit)
	if err != nil {
		return metav1.ListMeta{}, a.describe("list", err)
	}
	return page, nil
}
