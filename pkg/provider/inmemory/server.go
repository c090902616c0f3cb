package inmemory

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"
)

const (
	// maxConnections bounds the TCP clients that are served at a time.
	maxConnections = 1024
	writeTimeout   = 5 * time.Second
	// portAttempts is how often a port of the system's choice is tried for both transports.
	portAttempts = 10
)

// Server answers DNS queries for a provider's zones, over UDP and TCP. It does not recurse, and
// gives SERVFAIL for a zone until that is [provider.SyncListener.Synced].
type Server struct {
	provider *Provider
	udp      net.PacketConn
	tcp      net.Listener
}

// Listen binds address for both transports. With port 0 it picks one that is free for both. The
// sockets stay open until [Server.Serve] returns.
func (p *Provider) Listen(address string) (*Server, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
		udp, err := net.ListenPacket("udp", tcp.Addr().String())
		if err == nil {
			return &Server{provider: p, udp: udp, tcp: tcp}, nil
		}
		err = errors.Join(err, tcp.Close())
		if port != "0" || attempt == portAttempts {
			return nil, err
		}
	}
}

// Addr returns the host and port that s is bound to.
func (s *Server) Addr() string { return s.tcp.Addr().String() }

// Serve answers queries until ctx ends, and then returns nil.
func (s *Server) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	tcp := timedListener{netutil.LimitListener(s.tcp, maxConnections)}
	group.Go(func() error { return s.serve(ctx, &dns.Server{PacketConn: s.udp, UDPSize: maxUDPSize}) })
	group.Go(func() error { return s.serve(ctx, &dns.Server{Listener: tcp}) })
	return group.Wait()
}

func (s *Server) serve(ctx context.Context, server *dns.Server) error {
	server.Handler = dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		if err := w.WriteMsg(s.provider.respond(query, server.PacketConn != nil)); err != nil {
			_ = w.Close() // the client is gone, and will ask again
		}
	})
	// A server cannot be shut down before it has started.
	server.NotifyStartedFunc = func() { context.AfterFunc(ctx, func() { _ = server.Shutdown() }) }
	return server.ActivateAndServe()
}

// timedListener gives each write a deadline, which package dns does not, so that a client that
// stops reading holds neither a connection nor the shutdown.
type timedListener struct{ net.Listener }

func (l timedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return timedConn{conn}, nil
}

type timedConn struct{ net.Conn }

func (c timedConn) Write(data []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(data)
}
