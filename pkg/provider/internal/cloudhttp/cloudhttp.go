// Package cloudhttp makes the HTTP client for a cloud service's API.
package cloudhttp

import (
	"net"
	"net/http"
	"time"
)

// Pings returns the settings that find a dead HTTP/2 connection. All requests share that one
// connection, so without pings each would time out until the kernel gave up, some 15 minutes later.
func Pings() *http.HTTP2Config {
	return &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second}
}

// NewClient returns a client with this timeout, or none for zero. wrap, unless nil, is put around its transport.
//
// It follows no redirect, which could take credentials to another host, or turn a write into a GET
// whose success would pass for the write's.
func NewClient(timeout time.Duration, wrap func(http.RoundTripper) http.RoundTripper) *http.Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               Pings(),
	}
	client := &http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if wrap != nil {
		client.Transport = wrap(client.Transport)
	}
	return client
}
