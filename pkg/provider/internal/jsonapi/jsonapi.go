// Package jsonapi calls an HTTP API that has no SDK: with a deadline, replies read as a stream, and
// failures classified and worded for users.
package jsonapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

const (
	// maxReply is about four million records.
	maxReply     = 512 << 20
	maxErrorText = 400
	maxRedirects = 5
)

// Config describes a service.
type Config struct {
	// URL is the base of every path.
	URL string
	// MediaType is that of requests and replies, and Header goes with every request.
	MediaType string
	Header    http.Header
	// Secret is cut out of the service's error texts.
	Secret string
	// Timeout bounds a call, its whole reply included.
	Timeout       time.Duration
	TLS           *tls.Config
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// Client calls one service.
type Client struct {
	cfg     Config
	base    *url.URL
	secrets []string
	http    *http.Client
}

// New checks the URL. It sends nothing.
func New(cfg Config) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(cfg.URL))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		// The URL is not quoted, since it may hold a password.
		return nil, errors.New("the URL must have the form http://HOST:PORT or https://HOST:PORT")
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: cfg.TLS, ForceAttemptHTTP2: true, HTTP2: cloudhttp.Pings(),
		// A write that meets a connection which the server is closing cannot be sent again, and
		// servers close idle ones after as little as two seconds.
		IdleConnTimeout: time.Second,
	}
	c := &Client{cfg: cfg, base: base, secrets: secretsOf(cfg.Secret, base), http: &http.Client{Transport: transport, CheckRedirect: sameOrigin}}
	if cfg.WrapTransport != nil {
		c.http.Transport = cfg.WrapTransport(transport)
	}
	return c, nil
}

// sameOrigin keeps the headers, and any key in them, from other servers.
func sameOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme || next.Method != first.Method {
		return http.ErrUseLastResponse
	}
	return nil
}

// Call is one request.
type Call struct {
	Method, Path string
	Query        url.Values
	// Header goes with this request alone. Secret is a credential in it, and is cut out of error texts.
	Header http.Header
	Secret string
	// Body is sent as JSON, unless it is nil.
	Body any
	// Status is the one that means success. Zero admits any from 200 to 299.
	Status int
	// Read, unless nil, consumes the reply's one JSON value.
	Read func(http.Header, *Reply) error
}

// Do makes a call, once.
func (c *Client) Do(ctx context.Context, call Call) error {
	if call.Secret != "" {
		withSecret := *c
		withSecret.secrets = append([]string{call.Secret}, c.secrets...)
		c = &withSecret
	}
	tooLate := timeout.Wrap(fmt.Errorf("no whole reply within %s", c.cfg.Timeout))
	ctx, cancel := context.WithTimeoutCause(ctx, c.cfg.Timeout, tooLate)
	defer cancel()
	err := c.do(ctx, call)
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*url.Error](err); ok {
		// This leaves out the URL. The cause can quote a malformed reply.
		err = cleanError{text: c.clean(inner.Err.Error()), cause: inner.Err}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = timeout.Wrap(err)
	}
	return fmt.Errorf("%s %s at %s: %w", call.Method, call.Path, c.base.Host, err)
}

func (c *Client) do(ctx context.Context, call Call) error {
	request, err := c.request(ctx, call)
	if err != nil {
		return err
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	succeeded := reply.StatusCode == call.Status || call.Status == 0 && reply.StatusCode/100 == 2
	if !succeeded {
		return &statusError{error: c.failure(reply), status: reply.StatusCode}
	}
	if call.Read == nil {
		return nil
	}
	body := &io.LimitedReader{R: reply.Body, N: maxReply}
	decoder := newReply(body)
	err = call.Read(reply.Header, decoder)
	if err == nil {
		err = decoder.end()
	}
	if body.N == 0 {
		return fmt.Errorf("the reply is larger than %d MB", maxReply>>20)
	}
	if err != nil {
		return &ReplyError{text: c.clean(err.Error()), cause: err}
	}
	return nil
}

func (c *Client) request(ctx context.Context, call Call) (*http.Request, error) {
	target := c.base.JoinPath(call.Path)
	if call.Query != nil {
		target.RawQuery = call.Query.Encode()
	}
	var body []byte
	if call.Body != nil {
		var err error
		if body, err = json.Marshal(call.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.cfg.Header)
	maps.Copy(request.Header, call.Header)
	request.Header.Set("Accept", c.cfg.MediaType)
	if call.Body != nil {
		request.Header.Set("Content-Type", c.cfg.MediaType)
	}
	return request, nil
}
