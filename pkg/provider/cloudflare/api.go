package cloudflare

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/zones"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// A user who sends over 1,200 requests in five minutes is locked out for five more. These figures
// allow 1,140 in any five minutes. They also stay below the limit of 200 a second for one address.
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
	a.zones.Options = options
	a.records.Options = options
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

// call makes one attempt at an operation and classifies its failure.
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
