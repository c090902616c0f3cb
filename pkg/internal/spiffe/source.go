package spiffe

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spiffe/go-spiffe/v2/bundle/x509bundle"
	"github.com/spiffe/go-spiffe/v2/spiffeid"
	"github.com/spiffe/go-spiffe/v2/spiffetls/tlsconfig"
	"github.com/spiffe/go-spiffe/v2/svid/x509svid"
	"github.com/spiffe/go-spiffe/v2/workloadapi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// SocketVariable is the environment variable that holds the Workload API's address.
const SocketVariable = workloadapi.SocketEnv

const (
	// retryPause is short, because an SVID may have little life left when the Workload API comes back.
	retryPause = time.Second
	// startGrace is how long after its start a process waits for the Workload API to answer at all.
	// A short run would otherwise end before its SVID arrived.
	startGrace = 3 * time.Second
)

// Source holds the process's newest X.509-SVID and trust bundles. Unlike go-spiffe's own, it can
// be made while the Workload API is away. A handshake fails for as long as it has no SVID.
type Source struct {
	address string
	log     logrus.FieldLogger
	// first is closed by arrived, when the first SVID has come.
	first   chan struct{}
	arrived func()
	// starting ends with the Workload API's first answer, good or bad, or after startGrace.
	// answered ends it.
	starting context.Context
	answered func()

	mu      sync.Mutex
	current *workloadapi.X509Context
	// lastErr is the Workload API's last error, and nil while it answers.
	lastErr error
}

// NewSource checks the address, which is the value of [SocketVariable]. Nothing happens before Run.
func NewSource(address string, log logrus.FieldLogger) (*Source, error) {
	switch address = strings.TrimSpace(address); {
	case address == "":
		return nil, errors.New(SocketVariable + " is not set: point it at the Workload API, such as unix:///run/spire/agent.sock")
	case strings.HasPrefix(address, "/"):
		address = "unix://" + address
	}
	if err := workloadapi.ValidateAddress(address); err != nil {
		return nil, fmt.Errorf("%s=%q: %w", SocketVariable, address, err)
	}
	s := &Source{address: address, log: log, first: make(chan struct{})}
	s.arrived = sync.OnceFunc(func() { close(s.first) })
	s.starting, s.answered = context.WithTimeout(context.Background(), startGrace)
	return s, nil
}

// Run follows the Workload API, through every outage, until ctx ends.
func (s *Source) Run(outer context.Context) error {
	// When outer ends, the first answer is still awaited, since the last events need an SVID to be sent.
	ctx, stop := context.WithCancel(context.WithoutCancel(outer))
	defer stop()
	defer context.AfterFunc(outer, func() {
		<-s.starting.Done()
		stop()
	})()
	reconnect := backoff.DefaultConfig
	reconnect.MaxDelay = retryPause
	client, err := workloadapi.New(ctx, workloadapi.WithAddr(s.address), workloadapi.WithBackoffStrategy(fixedBackoff{}),
		workloadapi.WithDialOptions(grpc.WithNoProxy(), grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 10 * time.Second})))
	if err != nil {
		return fmt.Errorf("%s=%s: %w", SocketVariable, s.address, err)
	}
	defer client.Close()
	for {
		_ = client.WatchX509Context(ctx, watcher{s, ctx}) // The watcher has already been given the error.
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryPause):
		}
	}
}

// fixedBackoff always waits for retryPause.
type fixedBackoff struct{}

func (s fixedBackoff) NewBackoff() workloadapi.Backoff { return s }
func (fixedBackoff) Next() time.Duration               { return retryPause }
func (fixedBackoff) Reset()                            {}

type watcher struct {
	*Source
	ctx context.Context
}

func (w watcher) OnX509ContextUpdate(update *workloadapi.X509Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current == nil || w.lastErr != nil {
		w.log.WithField("id", update.DefaultSVID().ID.String()).Info("Got an X.509-SVID from the Workload API")
	}
	w.current = update
	w.lastErr = nil
	w.arrived()
	w.answered()
}

func (w watcher) OnX509ContextWatchError(err error) {
	if w.ctx.Err() != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lastErr == nil || status.Code(err) != status.Code(w.lastErr) {
		w.log.WithError(err).WithField("socket", w.address).Warn("The Workload API gives no X.509-SVID; trying again")
	}
	w.lastErr = err
	if status.Code(err) == codes.PermissionDenied {
		w.current = nil // The identity was revoked.
	}
	w.answered()
}

// Start calls Run in the background, and returns when there is an SVID or ctx has ended. It fails
// after timeout, and at once if the socket is a file that does not exist.
func (s *Source) Start(ctx context.Context, timeout time.Duration) error {
	if path, ok := strings.CutPrefix(s.address, "unix:"); ok {
		if _, err := os.Stat(strings.TrimPrefix(path, "//")); err != nil {
			return fmt.Errorf("%s=%s: %w", SocketVariable, s.address, err)
		}
	}
	ended := make(chan error, 1)
	go func() { ended <- s.Run(ctx) }()
	select {
	case <-s.first:
		return nil
	case err := <-ended:
		return err
	case <-time.After(timeout):
		_, err := s.valid()
		return err
	}
}

// valid returns the current SVID and bundles, or why there are none.
func (s *Source) valid() (*workloadapi.X509Context, error) {
	<-s.starting.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && time.Now().Before(s.current.DefaultSVID().Certificates[0].NotAfter) {
		return s.current, nil
	}
	cause := "it has not answered"
	if s.lastErr != nil {
		cause = status.Convert(s.lastErr).Message()
	} else if s.current != nil {
		cause = "the last one has expired"
	}
	return nil, fmt.Errorf("no valid X.509-SVID from the Workload API at %s=%s: %s", SocketVariable, s.address, cause)
}

// GetX509SVID implements [x509svid.Source].
func (s *Source) GetX509SVID() (*x509svid.SVID, error) {
	current, err := s.valid()
	if err != nil {
		return nil, err
	}
	return current.DefaultSVID(), nil
}

// GetX509BundleForTrustDomain implements [x509bundle.Source].
func (s *Source) GetX509BundleForTrustDomain(domain spiffeid.TrustDomain) (*x509bundle.Bundle, error) {
	current, err := s.valid()
	if err != nil {
		return nil, err
	}
	return current.Bundles.GetX509BundleForTrustDomain(domain)
}

// ServerTLS returns a configuration that lets in only the given clients.
func (s *Source) ServerTLS(clients Matcher) *tls.Config {
	config := tlsconfig.MTLSServerConfig(s, s, s.authorizer(clients))
	config.SessionTicketsDisabled = true // a resumed session would skip the authorizer
	return config
}

// ClientTLS returns a configuration that talks only to the given servers.
func (s *Source) ClientTLS(servers Matcher) *tls.Config {
	config := tlsconfig.MTLSClientConfig(s, s, s.authorizer(servers))
	config.SessionTicketsDisabled = true
	return config
}

func (s *Source) authorizer(peers Matcher) tlsconfig.Authorizer {
	return func(peer spiffeid.ID, _ [][]*x509.Certificate) error {
		own, err := s.GetX509SVID()
		if err == nil && !peers.admits(peer, own.ID.TrustDomain()) {
			err = fmt.Errorf("the SPIFFE ID %s is not authorized", peer)
		}
		return err
	}
}
