// Package cloudhttp makes the HTTP client that is handed to a cloud service's SDK.
package cloudhttp

import (
	"net/http"
	"time"
)

// NewClient returns a client with this timeout, or none for zero. wrap, unless nil, is put around its transport.
//
// It follows no redirect, which could take credentials to another host, or turn a write into a GET
// whose success would pass for the write's.
func NewClient(timeout time.Duration, wrap func(http.RoundTripper) http.RoundTripper) *http.Client {
	client := &http.Client{
		Transport: http.DefaultTransport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if wrap != nil {
		client.Transport = wrap(client.Transport)
	}
	return client
}
