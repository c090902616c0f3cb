package rfc2136

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// The values of a TKEY record for GSS-TSIG (RFC 3645).
const (
	gssAlgorithm = "gss-tsig."
	gssMode      = 3
	gssLifetime  = time.Hour
)

// renegotiateAfter keeps a host that refuses for another reason from costing a login for each request.
const renegotiateAfter = time.Minute

// gssKeyring negotiates a key with its host, and again when that has expired or been forgotten.
type gssKeyring struct {
	account *account
	// unsignedReads is set while the host is known to answer reads only if they are unsigned.
	unsignedReads atomic.Bool
	// refusedAfresh is when the host last gave a plain refusal to a key that was new.
	refusedAfresh atomic.Pointer[time.Time]

	// turn guards key and expires. It is a channel so that waiting for it can be cancelled.
	turn    chan struct{}
	key     *signingKey
	expires time.Time
}

// use signs everything that the host lets it. Some servers grant transfers by address alone.
// A forged listing can do little harm, since each signed update restates what it relies on.
func (g *gssKeyring) use(ctx context.Context, h *host, request *dns.Msg, send func(*signingKey) error) error {
	if g.unsignedReads.Load() && !isUpdate(request) {
		if err := send(nil); !isRefusal(err) {
			return err
		}
		g.unsignedReads.Store(false)
	}
	err := g.useSigned(ctx, h, send)
	if !isUpdate(request) && (isRefusal(err) || errors.Is(err, errUnsigned)) {
		if second := send(nil); !isRefusal(second) {
			g.unsignedReads.Store(second == nil)
			return second
		}
	}
	return err
}

func (g *gssKeyring) useSigned(ctx context.Context, h *host, send func(*signingKey) error) error {
	key, err := g.keyOtherThan(ctx, h, nil)
	if err != nil {
		return unsentError{err}
	}
	err = send(key)
	if !g.mayBeForgotten(err) {
		return err
	}
	if key, err = g.keyOtherThan(ctx, h, key); err != nil {
		return unsentError{err}
	}
	err = send(key)
	if isPlainRefusal(err) {
		g.refusedAfresh.Store(new(time.Now()))
	}
	return err
}

// mayBeForgotten reports whether err may mean that the server has dropped the key. BIND says so, and
// Active Directory can answer a plain REFUSED.
func (g *gssKeyring) mayBeForgotten(err error) bool {
	if r, _ := errors.AsType[refusal](err); r.tsig == dns.RcodeBadKey || r.tsig == dns.RcodeBadSig {
		return true
	}
	last := g.refusedAfresh.Load()
	return isPlainRefusal(err) && (last == nil || time.Since(*last) > renegotiateAfter)
}

// isPlainRefusal reports whether the server refused without showing that it knows the key.
func isPlainRefusal(err error) bool {
	r, _ := errors.AsType[refusal](err)
	return !r.signed && r.tsig == 0 && (r.rcode == dns.RcodeRefused || r.rcode == dns.RcodeNotAuth)
}

func (g *gssKeyring) keyOtherThan(ctx context.Context, h *host, stale *signingKey) (*signingKey, error) {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if g.key == stale || time.Now().After(g.expires) {
		if err := g.negotiate(ctx, h); err != nil {
			return nil, fmt.Errorf("GSS-TSIG: %w", err)
		}
	}
	return g.key, nil
}

func (g *gssKeyring) negotiate(ctx context.Context, h *host) error {
	name, _, _ := net.SplitHostPort(h.addr)
	service := "DNS/" + strings.TrimSuffix(name, ".")
	session, token, err := g.account.begin(ctx, service)
	if err != nil {
		return err
	}
	keyName := dns.CanonicalName(rand.Text() + ".hostmaster")
	now := time.Now()
	query := &dns.Msg{
		Question: []dns.Question{{Name: keyName, Qtype: dns.TypeTKEY, Qclass: dns.ClassANY}},
		Extra: []dns.RR{&dns.TKEY{
			Hdr:       dns.RR_Header{Name: keyName, Rrtype: dns.TypeTKEY, Class: dns.ClassANY},
			Algorithm: gssAlgorithm, Mode: gssMode, Key: hex.EncodeToString(token), KeySize: uint16(len(token)),
			Inception: uint32(now.Unix()), Expiration: uint32(now.Add(gssLifetime).Unix()),
		}},
	}
	// The reply's signature is left unchecked: the token in it proves who sent it.
	var reply dns.Msg
	err = h.exchange(ctx, query, nil, func(m *message) (bool, error) { return false, reply.Unpack(m.wire) })
	if err != nil && !isRefusal(err) {
		return err
	}
	var granted *dns.TKEY
	if len(reply.Answer) > 0 {
		granted, _ = reply.Answer[0].(*dns.TKEY)
	}
	if granted == nil || granted.Error != 0 {
		return provider.Denied(fmt.Errorf("the server did not accept our Kerberos ticket; check that it has the key of %s (BIND: tkey-gssapi-keytab)", service))
	}
	if token, err = hex.DecodeString(granted.Key); err == nil {
		err = session.finish(token)
	}
	if err != nil {
		return fmt.Errorf("the server did not prove that it is %s: %w", service, err)
	}
	g.key = &signingKey{name: keyName, algorithm: gssAlgorithm, signer: session}
	g.expires = now.Add(min(time.Unix(int64(granted.Expiration), 0).Sub(now), gssLifetime) - fudge*time.Second)
	return nil
}
