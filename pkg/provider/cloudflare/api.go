package cloudflare

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

const (
	defaultBaseURL = "https://api.cloudflare.com/client/v4"
	requestTimeout = time.Minute
)

// A user who sends over 1,200 requests in five minutes is locked out for five more. These figures
// allow 1,140 in any five minutes. They also stay below the limit of 200 a second for one address.
const requestBurst, requestRate = 150, 3.3

// api calls the four operations that are used. Cloudflare's SDK would add only their paths, since its
// types keep each record's JSON and try it against every record type.
type api struct {
	baseURL     string
	client      *http.Client
	credentials credentials
	requests    pace.Draw
}

func newAPI(config Config) (*api, error) {
	a := &api{
		baseURL:     strings.TrimSuffix(cmp.Or(config.BaseURL, defaultBaseURL), "/"),
		client:      cloudhttp.NewClient(0, config.WrapTransport),
		credentials: credentials{token: config.Token, tokenFile: config.TokenFile, key: config.Key, email: config.Email},
		requests:    pace.Bucket(requestRate, requestBurst),
	}
	if _, err := a.credentials.header(); err != nil {
		return nil, err
	}
	return a, nil
}

const zonesPath = "/zones"

func zonePath(id string) string    { return zonesPath + "/" + url.PathEscape(id) }
func recordsPath(id string) string { return zonePath(id) + "/dns_records" }
func batchPath(id string) string   { return recordsPath(id) + "/batch" }

// reply is the envelope of every answer.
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

// call makes one attempt at a request and classifies its failure. The path may have a query, and
// the body is JSON or nil.
func call[T any](ctx context.Context, a *api, method, path string, body []byte) (*reply[T], error) {
	header, err := a.credentials.header()
	if err != nil {
		return nil, provider.Denied(err)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, a.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("User-Agent", "hostmaster")
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	var out reply[T]
	err = json.NewDecoder(response.Body).Decode(&out)
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, classify(request, response, out.Errors) // A proxy's refusal has no errors.
	case err != nil:
		return nil, fmt.Errorf("read the answer: %w", err)
	case !out.Success:
		return nil, classify(request, response, out.Errors)
	}
	return &out, nil
}

// fetch reads one object or page within the quota.
func fetch[T any](ctx context.Context, a *api, path string) (*reply[T], error) {
	return pace.Page(ctx, func() (*reply[T], error) { return call[T](ctx, a, http.MethodGet, path, nil) }, a.requests)
}
