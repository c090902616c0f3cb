package registry_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

const testKey = "thirty-two bytes of test key ~~~"

func open(t require.TestingT, config registry.Config) *registry.Registry {
	r, err := registry.New(config)
	require.NoError(t, err)
	return r
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		config               registry.Config
		host, typed, untyped string
	}{
		{registry.Config{}, "web.test", "aaaa-web.test", "web.test"},
		{registry.Config{Prefix: "Own."}, "web.test", "own.aaaa-web.test", "own.web.test"},
		{registry.Config{Suffix: "-own.x"}, "web.test", "aaaa-web-own.x.test", "web-own.x.test"},
		{registry.Config{Prefix: "_%{record_type}."}, "web.test", "_aaaa.web.test", "_.web.test"},
		{registry.Config{Suffix: "%{record_type}"}, "web.test", "webaaaa.test", "web.test"},
		{registry.Config{}, "*.test", "aaaa-*.test", "*.test"},
		{registry.Config{WildcardReplacement: "Any"}, "*.test", "aaaa-any.test", "any.test"},
	} {
		r := open(t, c.config)
		assert.Equal(t, c.typed, r.Name(c.host, "AAAA"))
		assert.Equal(t, c.untyped, r.Name(c.host, registry.Untyped))
		assert.Equal(t, registry.Reading{Host: c.host, Type: "AAAA"}, r.Readings(c.typed, registry.Ownership{})[0])
		assert.Contains(t, r.Readings(c.untyped, registry.Ownership{}), registry.Reading{Host: c.host})
	}
}

// TestStoredFormatVersion1 pins what is in users' zones. It must never change.
func TestStoredFormatVersion1(t *testing.T) {
	r := open(t, registry.Config{OwnerID: "east"})
	long := strings.Repeat(strings.Repeat("a", 63)+".", 3) + strings.Repeat("b", 49) + ".example.com"
	for _, c := range []struct{ host, recordType, name string }{
		{"example.com", "A", "_hostmaster-a-a379a6f6eeafb9a55e37.example.com"},
		{"*.apps.example.com", "CNAME", "_hostmaster-cname-a303882f63a443902998.apps.example.com"},
		{long, "AAAA", "_hostmaster-aaaa-616c862373b9c548da33." + long[64:]},
	} {
		assert.Equal(t, c.name, registry.FallbackName(c.host, c.recordType))
		assert.Equal(t, registry.FallbackGroup(c.host), registry.FallbackGroup(c.name))
		o := registry.Ownership{Owner: "east", Resource: "ingress/shop/web", Host: c.host}
		value := r.Encode(o)
		assert.Equal(t, "heritage=external-dns,external-dns/host="+c.host+",external-dns/owner=east,external-dns/resource=ingress/shop/web",
			endpoint.UnquoteTXT(value))
		assert.Equal(t, []registry.Reading{{Host: c.host, Type: c.recordType}}, r.Readings(c.name, o))
		o.Host = "other.example.com"
		assert.Empty(t, r.Readings(c.name, o), "the name and the value must agree")
	}
}

func TestDecode(t *testing.T) {
	r := open(t, registry.Config{})
	for _, value := range []string{
		`"heritage=external-dns,external-dns/owner=a=b"`,
		`heritage=external-dns,external-dns/owner=a=b`,
		`"heritage=external-" "dns,external-dns/owner=a=b"`,
		`"\"external-dns/owner=a=b,junk,heritage=external-dns\""`,
	} {
		o, ok := r.Decode(value)
		assert.True(t, ok, value)
		assert.Equal(t, registry.Ownership{Owner: "a=b"}, o)
	}
	for _, value := range []string{`""`, `"v=spf1 -all"`, `"external-dns/owner=a"`, `"heritage=other,external-dns/owner=a"`} {
		_, ok := r.Decode(value)
		assert.False(t, ok, value)
	}
}

func TestEncryption(t *testing.T) {
	o := registry.Ownership{Owner: "east", Resource: "ingress/shop/web"}
	sealed := open(t, registry.Config{AESKey: testKey, Encrypt: true}).Encode(o)
	// ExternalDNS can delete the record only if it compresses to the same bytes. This fails if Go's gzip changes.
	assert.Equal(t, `"K3WTxX6FtkiHF5JUid6iJN5RV7T2JBnfN/OdJVOeTfjUG7t/RSl+y8okAhBV7IhF59t8Jbo8tLAufOPld2u2cqI78uWy2686IseXZSJxq7GHGaJxqaG5Z2qhixzCOIx/M+SraLSsOx+0S71KRAk5gQYFxCO1"`, sealed)
	for _, key := range []string{
		testKey, testKey + "\n", base64.StdEncoding.EncodeToString([]byte(testKey)), base64.URLEncoding.EncodeToString([]byte(testKey)),
	} {
		r := open(t, registry.Config{AESKey: key})
		for _, value := range []string{sealed, r.Encode(o)} {
			got, _ := r.Decode(value)
			assert.Equal(t, o, got)
		}
	}
	_, ok := open(t, registry.Config{AESKey: strings.ToUpper(testKey)}).Decode(sealed)
	assert.False(t, ok)
}

func TestBadConfig(t *testing.T) {
	for cause, config := range map[string]registry.Config{
		"comma": {OwnerID: "a,b"}, "not both": {Prefix: "a", Suffix: "b"}, "no DNS name": {Prefix: "%{type}."},
		"one DNS label": {WildcardReplacement: "a.b"}, "needs an AES key": {Encrypt: true}, "32 bytes": {AESKey: "short secret"},
	} {
		_, err := registry.New(config)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func FuzzCodec(f *testing.F) {
	f.Add("web.example.com", "own.", "", `"heritage=external-dns"`)
	f.Add("*.example.com", "", "-%{record_type}", `"\999"`)
	f.Add("_hostmaster-a-00.example.com", "", "", `heritage=external-dns,external-dns/host=example.com`)
	f.Add("_hostmaster-"+strings.Repeat("a.", 200), "", "", `heritage=external-dns,external-dns/host=x`)
	f.Fuzz(func(t *testing.T, text, prefix, suffix, value string) {
		r, err := registry.New(registry.Config{Prefix: prefix, Suffix: suffix, AESKey: testKey, Encrypt: len(value)%2 == 0})
		if err != nil {
			return
		}
		stored, _ := r.Decode(value)
		for _, reading := range r.Readings(text, stored) {
			require.NotEmpty(t, reading.Host)
		}
		host, err := endpoint.ParseName(text)
		if err != nil {
			return
		}
		o := registry.Ownership{Owner: r.Owner(), Resource: "ingress/a/b", Host: host}
		decoded, _ := r.Decode(r.Encode(o))
		require.Equal(t, o, decoded)
		want := registry.Reading{Host: host, Type: "CNAME"}
		require.Contains(t, r.Readings(r.Name(host, "CNAME"), registry.Ownership{}), want)
		fallback := registry.FallbackName(host, "CNAME")
		require.True(t, registry.Fits(fallback))
		require.True(t, registry.Reserved(host) || registry.FallbackGroup(host) == registry.FallbackGroup(fallback))
		require.Equal(t, []registry.Reading{want}, r.Readings(fallback, o))
	})
}

// TestStoredFormatVersion2 pins the ownership names of the types beyond addresses. It must never change.
func TestStoredFormatVersion2(t *testing.T) {
	r := open(t, registry.Config{})
	for _, recordType := range []string{"TXT", "MX", "SRV", "NS", "PTR", "NAPTR", "DNAME", "CAA", "HTTPS", "SVCB"} {
		word := strings.ToLower(recordType)
		want := registry.Reading{Host: "example.com", Type: recordType}
		fallback := registry.FallbackName("example.com", recordType)
		assert.Equal(t, "_hostmaster-"+word+"-a379a6f6eeafb9a55e37.example.com", fallback)
		assert.Equal(t, []registry.Reading{want}, r.Readings(fallback, registry.Ownership{Host: "example.com"}))

		assert.Equal(t, word+"-example.com", r.Name("example.com", recordType))
		readings := r.Readings(word+"-example.com", registry.Ownership{})
		assert.Contains(t, readings, want)
		readBack := recordType != "CAA" && recordType != "HTTPS" && recordType != "SVCB"
		assert.Equal(t, readBack, registry.ReadBack(recordType))
		assert.Equal(t, readBack, readings[0] == want)
	}
}
