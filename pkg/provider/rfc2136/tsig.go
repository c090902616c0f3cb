package rfc2136

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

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
	use(ctx context.Context, h *host, request *dns.Msg, send func(*signingKey) error) error
}

// fixedKey is a keyring with one key, or none.
type fixedKey struct{ key *signingKey }

func (f fixedKey) use(_ context.Context, _ *host, _ *dns.Msg, send func(*signingKey) error) error {
	return send(f.key)
}

// newKeyring returns a function that makes a host's keyring.
func newKeyring(config Config) (func() keyring, error) {
	if config.Kerberos != nil {
		if config.Key != nil {
			return nil, option.Errorf("%s and %s cannot both be set", option.Field("Key"), option.Field("Kerberos"))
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
		return nil, option.Errorf("%s must be the key's name on the server", option.Field("Key.Name"))
	}
	algorithm := dns.CanonicalName(cmp.Or(strings.TrimSpace(k.Algorithm), dns.HmacSHA256))
	newHash := map[string]func() hash.Hash{
		dns.HmacSHA1: sha1.New, dns.HmacSHA224: sha256.New224, dns.HmacSHA256: sha256.New,
		dns.HmacSHA384: sha512.New384, dns.HmacSHA512: sha512.New,
	}[algorithm]
	if newHash == nil { // the value is not shown, since it may be the secret in the wrong flag
		return nil, option.Errorf("%s must be hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 or hmac-sha512", option.Field("Key.Algorithm"))
	}
	// BIND's tools print long secrets with spaces.
	secret, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(k.Secret), ""))
	if err != nil || len(secret) == 0 {
		return nil, option.Errorf("%s must be the key's secret in base64, without quotes", option.Field("Key.Secret"))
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

// pack returns a request as it is sent, and the chain that its reply must continue. A nil key leaves it unsigned.
func (k *signingKey) pack(request *dns.Msg, now time.Time) ([]byte, *chain, error) {
	if k == nil {
		wire, err := request.Pack()
		return wire, nil, packError(err)
	}
	signed := *request // the request may be sent again, with another key
	signed.Extra = slices.Clone(request.Extra)
	signed.SetTsig(k.name, k.algorithm, fudge, now.Unix())
	wire, macText, err := dns.TsigGenerateWithProvider(&signed, k, "", false)
	if err != nil {
		return nil, nil, packError(err)
	}
	c := &chain{key: k}
	if k.algorithm == gssAlgorithm && isUpdate(request) {
		c.echo = macText
	}
	mac, err := hex.DecodeString(macText)
	c.restart(mac)
	return wire, c, err
}

// packError marks an error of package dns as one that the records have caused.
func packError(err error) error {
	if _, ok := errors.AsType[*dns.Error](err); ok {
		return fmt.Errorf("%w: %w", errUnfit, err)
	}
	return err
}

// Generate implements [dns.TsigProvider].
func (k *signingKey) Generate(data []byte, _ *dns.TSIG) ([]byte, error) { return k.mac(data) }

// Verify implements [dns.TsigProvider].
func (k *signingKey) Verify(data []byte, record *dns.TSIG) error {
	mac, err := hex.DecodeString(record.MAC)
	if err != nil || !k.valid(data, mac) {
		return errBadSignature
	}
	return nil
}
