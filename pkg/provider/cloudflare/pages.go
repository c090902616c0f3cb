package cloudflare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"
)

func fetchPage[T any](ctx context.Context, a *api, path string, filters url.Values, number, perPage int) (*reply[[]T], error) {
	query := url.Values{"page": {strconv.Itoa(number)}, "per_page": {strconv.Itoa(perPage)}}
	maps.Copy(query, filters)
	return fetch[[]T](ctx, a, path+"?"+query.Encode())
}

// search reads the items that pass filters. The totals of such a reply may count all items, so it
// ends at the first page that is not full.
func search[T any](ctx context.Context, a *api, path string, filters url.Values) ([]T, error) {
	var items []T
	for number := 1; ; number++ {
		page, err := fetchPage[T](ctx, a, path, filters, number, maxPerPage)
		if err != nil {
			return nil, err
		}
		items = append(items, page.Result...)
		if len(page.Result) < cmp.Or(page.Info.PerPage, maxPerPage) {
			return items, nil
		}
	}
}

// list reads every page. Pages are numbered, so a write between two requests can move an item to a
// page that was read already. If the counts show that this may have happened, list fails.
func list[T interface{ identity() string }](ctx context.Context, a *api, path string, perPage int) ([]T, error) {
	var items []T
	seen := map[string]bool{}
	var count int
	for number := 1; ; number++ {
		page, err := fetchPage[T](ctx, a, path, nil, number, perPage)
		if err != nil {
			return nil, err
		}
		if number == 1 {
			count = page.Info.Count
		}
		for _, item := range page.Result {
			if !seen[item.identity()] {
				seen[item.identity()] = true
				items = append(items, item)
			}
		}
		last := number >= page.Info.Pages
		if page.Info.Count != count || (last || len(page.Result) == 0) && len(items) < count {
			return nil, fmt.Errorf("the list changed while page %d was read", number)
		}
		if last {
			return items, nil
		}
	}
}
