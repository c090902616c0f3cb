package rfc2136

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// TSIG (RFC 8945) is done here and not by package dns, which refuses transfers in which only some
// messages are signed, and unpacks every message once more to verify it.

const (
	// fudge is how many seconds the clocks may differ.
	fudge = 300
	// maxUnsigned is the most messages in a row that a transfer may leave unsigned.
	maxUnsigned = 99
)

var (
	errUnsigned     = errors.New("the reply is not signed")
	errPartlySigned = errors.New("a part of the reply is not signed")
	errBadSignature = errors.New("the reply's signature is wrong")
)

// Key is a TSIG key.
type Key struct {
	Name string
	// Algorithm is hmac-sha1, hmac-sha224, hmac-sha256 (the default), hmac-sha384 or hmac-sha512.
	Algorithm string
	// Secret is in base64.
	Secret string
}

// keyring has the key for one host.
type keyring interface {
	// use calls send with the key for request, which is nil if it is to go unsigned.
	use(ctx context.Context, h *host, request []byte, send func(*signingKey) error) error
}

// fixedKey is a keyring with one key, or none.
type fixedKey struct{ key *signingKey }

func (f fixedKey) use(_ context.Context, _ *host, _ []byte, send func(*signingKey) error) error {
	return send(f.key)
}

// newKeyring returns a function that makes a host's keyring.
func newKeyring(config Config) (func() keyring, error) {
	if config.Kerberos != nil {
		if config.Key != nil {
			return nil, errors.New("there cannot be both a TSIG key and a Kerberos account")
		}
		account, err := config.Kerberos.parse()
		return func() keyring { return &gssKeyring{account: account, turn: make(chan struct{}, 1)} }, err
	}
	var fixed fixedKey
	var err error
	if config.Key != nil {
		fixed.key, err = config.Key.parse()
	}
	return func() keyring { return fixed }, err
}

// signingKey is a key that is ready for use. Its names are canonical.
type signingKey struct {
	name, algorithm string
	signer
}

type signer interface {
	mac(data []byte) ([]byte, error)
	valid(data, mac []byte) bool
}

func (k *Key) parse() (*signingKey, error) {
	name := dns.CanonicalName(strings.TrimSpace(k.Name))
	if _, ok := dns.IsDomainName(name); !ok || name == "." {
		return nil, errors.New("--rfc2136-tsig-keyname must be the key's name on the server")
	}
	algorithm := dns.CanonicalName(cmp.Or(strings.TrimSpace(k.Algorithm), dns.HmacSHA256))
	newHash := map[string]func() hash.Hash{
		dns.HmacSHA1: sha1.New, dns.HmacSHA224: sha256.New224, dns.HmacSHA256: sha256.New,
		dns.HmacSHA384: sha512.New384, dns.HmacSHA512: sha512.New,
	}[algorithm]
	if newHash == nil { // the value is not shown, since it may be the secret in the wrong flag
		return nil, errors.New("--rfc2136-tsig-secret-alg must be hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 or hmac-sha512")
	}
	// BIND's tools print long secrets with spaces.
	secret, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(k.Secret), ""))
	if err != nil || len(secret) == 0 {
		return nil, errors.New("--rfc2136-tsig-secret must be the key's secret in base64, without quotes")
	}
	return &signingKey{name: name, algorithm: algorithm, signer: sharedSecret{newHash, secret}}, nil
}

type sharedSecret struct {
	newHash func() hash.Hash
	secret  []byte
}

func (s sharedSecret) mac(data []byte) ([]byte, error) {
	digest := hmac.New(s.newHash, s.secret)
	_, err := digest.Write(data)
	return digest.Sum(nil), err
}

func (s sharedSecret) valid(data, mac []byte) bool {
	want, err := s.mac(data)
	return err == nil && hmac.Equal(want, mac)
}

// sign appends a TSIG record to a request, and returns the chain that its reply must continue.
func (k *signingKey) sign(wire []byte, now time.Time) ([]byte, *chain, error) {
	record := &dns.TSIG{
		Hdr:       dns.RR_Header{Name: k.name, Rrtype: dns.TypeTSIG, Class: dns.ClassANY},
		Algorithm: k.algorithm, TimeSigned: uint64(now.Unix()), Fudge: fudge, OrigId: uint16(uint16At(wire, 0)),
	}
	end := len(wire)
	wire = k.appendVariables(wire, record)
	mac, err := k.mac(wire)
	if err != nil {
		return nil, nil, err
	}
	record.MAC, record.MACSize = hex.EncodeToString(mac), uint16(len(mac))
	wire = append(wire[:end], make([]byte, dns.Len(record))...)
	if end, err = dns.PackRR(record, wire, end, nil, false); err != nil {
		return nil, nil, err
	}
	binary.BigEndian.PutUint16(wire[extraCountAt:], uint16(uint16At(wire, extraCountAt)+1))
	c := &chain{key: k}
	if k.algorithm == gssAlgorithm && isUpdate(wire) {
		c.echo = record.MAC
	}
	c.restart(mac)
	return wire[:end], c, nil
}

// appendVariables appends the fields of a TSIG record that the first signature of a message covers.
func (k *signingKey) appendVariables(data []byte, record *dns.TSIG) []byte {
	data = appendName(data, k.name)
	data = binary.BigEndian.AppendUint16(data, dns.ClassANY)
	data = binary.BigEndian.AppendUint32(data, 0) // the TTL
	data = appendTimers(appendName(data, k.algorithm), record)
	return binary.BigEndian.AppendUint32(data, 0) // no error, and so no other data
}

func appendTimers(data []byte, record *dns.TSIG) []byte {
	return binary.BigEndian.AppendUint64(data, record.TimeSigned<<16|uint64(record.Fudge))
}

// appendName appends a name that is known to be valid.
func appendName(data []byte, name string) []byte {
	start := len(data)
	data = slices.Grow(data, len(name)+1)[:start+len(name)+1]
	end, _ := dns.PackDomainName(name, data, start, nil, false)
	return data[:end]
}

// chain checks the messages of one reply, each signature of which covers the one before. A nil
// chain belongs to an unsigned request, and accepts everything.
type chain struct {
	key *signingKey
	// echo is our own signature, if the reply may bear that in place of the server's. Windows sends it
	// back after some updates that it did make. If it made none, the next drift check shows that.
	echo string
	// covered is what the next signature has to cover so far.
	covered []byte
	// started is set by the first message. unsigned counts those since the last signature.
	started  bool
	unsigned int
}

func (c *chain) restart(mac []byte) {
	c.covered, c.unsigned = append(binary.BigEndian.AppendUint16(c.covered[:0], uint16(len(mac))), mac...), 0
}

func (c *chain) verify(m *message, now time.Time) error {
	if c == nil {
		return nil
	}
	if m.tsig == nil {
		if !c.started {
			return errUnsigned
		}
		if c.unsigned++; c.unsigned > maxUnsigned {
			return errPartlySigned
		}
		c.covered = append(c.covered, m.wire...)
		return nil
	}
	if c.echo != "" && m.tsig.MAC == c.echo {
		return nil
	}
	// The signature covers the message as it was before its TSIG record was added.
	start := len(c.covered)
	c.covered = append(c.covered, m.wire[:m.tsigAt]...)
	binary.BigEndian.PutUint16(c.covered[start:], m.tsig.OrigId)
	binary.BigEndian.PutUint16(c.covered[start+extraCountAt:], uint16(uint16At(m.wire, extraCountAt)-1))
	if c.started {
		c.covered = appendTimers(c.covered, m.tsig)
	} else {
		c.covered, c.started = c.key.appendVariables(c.covered, m.tsig), true
	}
	mac, err := hex.DecodeString(m.tsig.MAC)
	if err != nil || !c.key.valid(c.covered, mac) {
		return errBadSignature
	}
	if skew := now.Sub(time.Unix(int64(m.tsig.TimeSigned), 0)).Abs(); skew > time.Duration(m.tsig.Fudge)*time.Second {
		return fmt.Errorf("the reply was signed by a clock that is more than %d seconds from ours", m.tsig.Fudge)
	}
	c.restart(mac)
	return nil
}

// complete fails unless every message so far is covered by a signature.
func (c *chain) complete() error {
	if c != nil && c.unsigned > 0 {
		return errPartlySigned
	}
	return nil
}
