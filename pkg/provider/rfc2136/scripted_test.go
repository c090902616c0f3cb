package rfc2136_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// These tests script what the standards allow, or a network does, but no server here can be made to.

const soa = "example.com 300 SOA ns.invalid. admin.invalid. 7 1 1 1 1"

// script answers one request.
type script struct {
	dns.ResponseWriter
	t       *testing.T
	request *dns.Msg
	rcode   int
	clock   time.Time
	// mac is the last signature, and since holds the messages after it.
	mac   string
	since []byte
}

func serveScript(t *testing.T, answer func(*script)) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := &dns.Server{
		Listener:      listener,
		MsgAcceptFunc: func(dns.Header) dns.MsgAcceptAction { return dns.MsgAccept },
		ReadTimeout:   lab.Patience, IdleTimeout: func() time.Duration { return lab.Patience },
		Handler: dns.HandlerFunc(func(w dns.ResponseWriter, request *dns.Msg) {
			answer(&script{ResponseWriter: w, t: t, request: request, mac: request.IsTsig().MAC, clock: time.Now()})
		}),
	}
	go func() { _ = server.ActivateAndServe() }()
	t.Cleanup(func() { _ = server.Shutdown() })
	return listener.Addr().String()
}

func (s *script) message(lines []string) *dns.Msg {
	m := new(dns.Msg).SetRcode(s.request, s.rcode)
	for _, line := range lines {
		rr, err := dns.NewRR(line)
		assert.NoError(s.t, err)
		m.Answer = append(m.Answer, rr)
	}
	return m
}

func (s *script) unsigned(lines ...string) {
	wire, err := s.message(lines).Pack()
	assert.NoError(s.t, err)
	s.since = append(s.since, wire...)
	_, _ = s.Write(wire)
}

func (s *script) signed(lines ...string) {
	m := s.message(lines).SetTsig(lab.TSIGKeyName+".", dns.HmacSHA256, 300, s.clock.Unix())
	wire, mac, err := dns.TsigGenerateWithProvider(m, s, s.mac, s.mac != s.request.IsTsig().MAC)
	assert.NoError(s.t, err)
	s.mac, s.since = mac, nil
	_, _ = s.Write(wire)
}

// Generate puts the unsigned messages between the previous signature and the message.
func (s *script) Generate(data []byte, _ *dns.TSIG) ([]byte, error) {
	secret, err := base64.StdEncoding.DecodeString(lab.TSIGSecret)
	digest := hmac.New(sha256.New, secret)
	digest.Write(slices.Insert(data, 2+sha256.Size, s.since...))
	return digest.Sum(nil), err
}

func (s *script) Verify([]byte, *dns.TSIG) error { return nil }

func TestTransferMayLeaveInnerMessagesUnsigned(t *testing.T) {
	t.Parallel()
	sets, _ := list(t, open(t, configFor(serveScript(t, func(s *script) {
		s.signed(soa)
		s.unsigned("www.example.com A 192.0.2.2")
		s.unsigned("www.example.com AAAA 2001:db8::1")
		s.signed("www.example.com A 192.0.2.1")
		s.unsigned()
		s.signed(soa)
	}))))
	assert.Equal(t, []string{"192.0.2.1", "192.0.2.2"}, sets["www.example.com A"].Values)
}

func TestFaultyTransfersAreNoListing(t *testing.T) {
	t.Parallel()
	const record = "www.example.com A 192.0.2.1"
	for name, c := range map[string]struct {
		says   string
		answer func(*script)
	}{
		"unsigned start": {"not signed", func(s *script) { s.unsigned(soa); s.signed(soa) }},
		"unsigned end":   {"not signed", func(s *script) { s.signed(soa); s.unsigned(record, soa) }},
		"long unsigned run": {"not signed", func(s *script) {
			s.signed(soa)
			for range 100 {
				s.unsigned(record)
			}
			s.signed(soa)
		}},
		"message outside the chain": {"signature is wrong", func(s *script) { s.signed(soa); s.unsigned(record); s.since = nil; s.signed(soa) }},
		"wrong clock":               {"clock", func(s *script) { s.clock = s.clock.Add(time.Hour); s.signed(soa, soa) }},
		"ends between messages":     {"incomplete", func(s *script) { s.signed(soa, record); _ = s.Close() }},
		"fails half way":            {"SERVFAIL", func(s *script) { s.signed(soa, record); s.rcode = dns.RcodeServerFailure; s.signed() }},
		"empty":                     {"not a transfer", func(s *script) { s.signed() }},
		"another zone":              {"not a transfer", func(s *script) { s.signed("sub."+soa, "sub."+soa) }},
		"serial changes":            {"not a transfer", func(s *script) { s.signed(soa, record, "example.com SOA ns. admin. 8 1 1 1 1") }},
		"not DNS":                   {"well-formed", func(s *script) { _, _ = s.Write([]byte("HTTP/1.1 400 Bad Request")) }},
	} {
		t.Run(name, func(t *testing.T) {
			requireFailure(t, provider.FailureUnknown, listError(t, open(t, configFor(serveScript(t, c.answer)))), c.says)
		})
	}
}

func TestScatteredTransferIsGathered(t *testing.T) {
	t.Parallel()
	zone := open(t, configFor(serveScript(t, func(s *script) {
		s.signed(soa, "www.example.com A 192.0.2.2", "other.example.com A 192.0.2.9", "www.example.com A 192.0.2.1", soa)
	})))
	require.ErrorContains(t, listError(t, zone), "together")
	sets, _ := list(t, zone)
	assert.Equal(t, []string{"192.0.2.1", "192.0.2.2"}, sets["www.example.com A"].Values)
}

func TestUnclearWriteGoesToNoOtherHost(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(*script){
		"lost reply":       func(s *script) { _ = s.Close() },
		"unsigned success": func(s *script) { s.unsigned() },
	} {
		t.Run(name, func(t *testing.T) {
			bind := startBIND(t, lab.BINDOptions{})
			zone := open(t, configFor(serveScript(t, answer), bind.Addr()))
			requireFailure(t, provider.FailureUnknown, apply(t, zone, create("www")), "unknown")
			requireRecords(t, bind)
		})
	}
}

func TestConnectionClosedAsItIsReused(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	zone := open(t, configFor(serveScript(t, func(s *script) {
		switch requests.Add(1) {
		case 2, 4:
			_ = s.Close()
			return
		case 5:
			s.rcode = dns.RcodeYXDomain
		}
		s.signed()
	})))
	require.NoError(t, apply(t, zone, create("one")))
	require.NoError(t, apply(t, zone, create("two")))
	// The conflict may be with our own first try, so it must not promise that nothing was written.
	requireFailure(t, provider.FailureUnknown, apply(t, zone, create("three")), "YXDOMAIN")
}

func TestSilentServer(t *testing.T) {
	t.Parallel()
	config := configFor(serveScript(t, func(*script) {}))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := open(t, config).List(ctx, func(endpoint.Record) {})
	require.ErrorIs(t, err, context.DeadlineExceeded)

	config.Timeout = time.Second
	err = apply(t, open(t, config), create("www"))
	requireFailure(t, provider.FailureUnknown, err, "silent for 1s")
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
