package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
)

// The limits of both servers.
const (
	maxBody     = 3 << 20
	maxHeader   = 16 << 10
	headerTime  = 5 * time.Second
	requestTime = 10 * time.Second
	// stopTime is how long requests in progress may take at shutdown.
	stopTime = 5 * time.Second
)

// reply is a status and, for a refusal, its cause in plain text.
type reply struct {
	code int
	text string
}

// request is a POST whose body has been read.
type request struct {
	header http.Header
	body   []byte
	memory *reservation
}

// route is where a request goes. It is found from the path alone, before any of the body is read.
type route struct {
	// refusal is the reply if handle is nil.
	refusal reply
	handle  func(context.Context, request) reply
	// share, if set, bounds the route's part of the server's memory.
	share *budget
}

// router returns the route for a path.
type router func(path string) route

// serve runs one server until ctx ends.
func (c *Controller) serve(ctx context.Context, name string, listener net.Listener, secure *tls.Config, find router) error {
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	// A request is completed even if its sender hangs up, as GitHub does after ten seconds.
	requests, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	memory := &budget{size: serverMemory}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := c.answer(requests, w, r, find, memory)
			c.metrics.requests.WithLabelValues(name, strconv.Itoa(answer.code)).Inc()
			answer.write(w)
		}),
		ReadHeaderTimeout: headerTime, ReadTimeout: requestTime, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: maxHeader,
		ErrorLog: log.New(debugWriter{c.log.WithField("server", name)}, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		_ = server.Close()
		return fmt.Errorf("the %s server: %w", name, err)
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(requests, stopTime)
	defer cancel()
	if server.Shutdown(stopping) != nil {
		_ = server.Close()
	}
	<-failed
	return nil
}

func (c *Controller) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, find router, serverBudget *budget) reply {
	// Without this header, net/http would wait for the rest of a body before it sends a refusal.
	w.Header().Set("Connection", "close")
	switch {
	case r.TLS != nil && len(r.TLS.PeerCertificates) > 0 && time.Now().After(r.TLS.PeerCertificates[0].NotAfter):
		// A connection must not outlive the certificate that opened it.
		return reply{http.StatusServiceUnavailable, "the client's certificate has expired; connect again"}
	case r.Method != http.MethodPost:
		return reply{http.StatusMethodNotAllowed, "only POST is served"}
	case r.ContentLength > maxBody:
		return refuseBody(&http.MaxBytesError{Limit: maxBody})
	case c.Ready() != nil:
		return reply{http.StatusServiceUnavailable, "starting or stopping"}
	}
	found := find(r.URL.Path)
	if found.handle == nil {
		return found.refusal
	}
	memory := &reservation{budgets: []*budget{serverBudget}}
	if found.share != nil {
		memory.budgets = append(memory.budgets, found.share)
	}
	defer memory.release()
	body, err := readBody(w, r, memory)
	if err != nil {
		return refuseBody(err)
	}
	w.Header().Del("Connection")
	return found.handle(ctx, request{header: r.Header, body: body, memory: memory})
}

// readBody reserves the memory for a body before it reads it.
func readBody(w http.ResponseWriter, r *http.Request, memory *reservation) ([]byte, error) {
	if err := memory.grow(requestOverhead + int(max(r.ContentLength, 0))); err != nil {
		return nil, err
	}
	if r.ContentLength < 0 {
		return io.ReadAll(reservingReader{http.MaxBytesReader(w, r.Body, maxBody), memory})
	}
	body := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, body)
	return body, err
}

// refuseBody is the answer to a body that could not be read, or may not be decoded.
func refuseBody(err error) reply {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		return reply{http.StatusRequestEntityTooLarge, "the body is over 3 MiB"}
	case errors.Is(err, errTooComplex):
		return reply{http.StatusRequestEntityTooLarge, err.Error()}
	case errors.Is(err, errBusy):
		return reply{http.StatusServiceUnavailable, err.Error()}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return reply{http.StatusRequestTimeout, "the body did not arrive in time"}
	}
	return reply{http.StatusBadRequest, "the body could not be read"}
}

func (r reply) write(w http.ResponseWriter) {
	// The deadline starts only now, since a webhook for many objects takes long.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(requestTime))
	switch r.code {
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "5")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	}
	if r.text == "" {
		w.WriteHeader(r.code)
	} else {
		http.Error(w, r.text, r.code)
	}
}

// debugWriter logs net/http's messages about connections, such as a failed TLS handshake, at the debug level.
type debugWriter struct{ log logrus.FieldLogger }

func (w debugWriter) Write(line []byte) (int, error) {
	w.log.Debug(strings.TrimSpace(string(line)))
	return len(line), nil
}
