package cloudflare

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/zones"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// A user who sends over 1,200 requests in five minutes is locked out for five more. These allow
// 1,140 in any five minutes, and never the 200 in a second that one address may send.
const requestBurst, requestRate = 150, 3.3

// requestTimeout goes into a call's context. The client's own timer would be left running when the
// SDK drops a reply unclosed, as it does if the context has just ended.
const requestTimeout = time.Minute

// api holds the two services of the SDK that are used. Its root client would link all the others.
type api struct {
	zones       zones.ZoneService
	records     dns.RecordService
	credentials credentials
	requests    pace.Draw
}

func newAPI(config Config) (*api, error) {
	a := &api{
		credentials: credentials{token: config.Token, tokenFile: config.TokenFile, key: config.Key, email: config.Email},
		requests:    pace.Bucket(requestRate, requestBurst),
	}
	if _, err := a.credentials.options(); err != nil {
		return nil, err
	}
	client := cloudhttp.NewClient(0, config.WrapTransport)
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithHTTPClient(client), option.WithMaxRetries(0)}
	if config.BaseURL != "" {
		options = append(options, option.WithBaseURL(config.BaseURL))
	}
	a.zones.Options, a.records.Options = options, options
	return a, nil
}

// reply is the envelope of every answer. Answers are decoded into types of our own, because the
// SDK's keep each record's JSON and try it against every record type.
type reply[T any] struct {
	Success bool      `json:"success"`
	Errors  []problem `json:"errors"`
	Result  T         `json:"result"`
	Info    struct {
		Pages   int `json:"total_pages"`
		Count   int `json:"total_count"`
		PerPage int `json:"per_page"`
	} `json:"result_info"`
}

// operation calls one method of the SDK.
type operation func(context.Context, ...option.RequestOption) error

// call makes one attempt at an operation and classes its failure.
func call[T any](ctx context.Context, a *api, op operation, options ...option.RequestOption) (*reply[T], error) {
	auth, err := a.credentials.options()
	if err != nil {
		return nil, provider.Denied(err)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	var out reply[T]
	var response *http.Response
	err = op(ctx, slices.Concat(auth, options,
		[]option.RequestOption{option.WithResponseInto(&response), option.WithResponseBodyInto(&out)})...)
	switch {
	case response != nil && response.StatusCode >= http.StatusMultipleChoices:
		return nil, classify(response, readProblems(response))
	case err != nil:
		return nil, err
	case !out.Success:
		return nil, classify(response, out.Errors)
	}
	return &out, nil
}

// fetch reads one object or page within the quota.
func fetch[T any](ctx context.Context, a *api, op operation, options ...option.RequestOption) (*reply[T], error) {
	return pace.Page(ctx, func() (*reply[T], error) { return call[T](ctx, a, op, options...) }, a.requests)
}

func fetchPage[T any](ctx context.Context, a *api, number, perPage int, op operation, filters ...option.RequestOption) (*reply[[]T], error) {
	paging := []option.RequestOption{option.WithQuery("page", strconv.Itoa(number)), option.WithQuery("per_page", strconv.Itoa(perPage))}
	return fetch[[]T](ctx, a, op, slices.Concat(filters, paging)...)
}

// search reads the items that pass filters. The totals of such a reply may count all items, so it
// ends at the first page that is not full.
func search[T any](ctx context.Context, a *api, op operation, filters ...option.RequestOption) ([]T, error) {
	var items []T
	for number := 1; ; number++ {
		page, err := fetchPage[T](ctx, a, number, maxPerPage, op, filters...)
		if err != nil {
			return nil, err
		}
		items = append(items, page.Result...)
		if len(page.Result) < cmp.Or(page.Info.PerPage, maxPerPage) {
			return items, nil
		}
	}
}

// list reads every page. Pages are numbered, so a write between two of them moves items across the
// boundary; the counts show when that may have hidden one.
func list[T interface{ identity() string }](ctx context.Context, a *api, perPage int, op operation) ([]T, error) {
	var items []T
	seen := map[string]bool{}
	for number, count := 1, 0; ; number++ {
		page, err := fetchPage[T](ctx, a, number, perPage, op)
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
