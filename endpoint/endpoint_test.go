package endpoint_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func TestParseName(t *testing.T) {
	longest := strings.Repeat(strings.Repeat("a", 63)+".", 3) + strings.Repeat("b", 61)
	for text, want := range map[string]string{
		"WWW.Example.COM.\n": "www.example.com",
		"*.Müller.example":   "*.xn--mller-kva.example",
		"faß.example":        "xn--fa-hia.example",
		"例え。example":         "xn--r8jz45g.example",
		"_acme.r3---x.test":  "_acme.r3---x.test",
		longest:              longest,
	} {
		got, err := endpoint.ParseName(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for text, cause := range map[string]string{
		"": "empty label", "a..b": "empty label", "a.*.b": `'*'`, "a b.c": `' '`, "-a.b": "hyphen", "a.b:80": `':'`,
		"192.0.2.300": "number", longest + "b": "253", strings.Repeat("a", 64) + ".b": "63", strings.Repeat("é", 9999): "253",
	} {
		_, err := endpoint.ParseName(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"192.0.2.1.": "A 192.0.2.1", "::ffff:192.0.2.1": "A 192.0.2.1", "2001:0DB8:0::1": "AAAA 2001:db8::1", "LB.example.": "CNAME lb.example",
	} {
		got, err := endpoint.ParseTarget(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, endpoint.TargetType(got)+" "+got)
	}
	for _, text := range []string{"192.0.2", "192.0.2.01", "fe80::1%eth0", "a.*.example.com", "http://lb.example", "192.0.2.0/24"} {
		_, err := endpoint.ParseTarget(text)
		assert.Error(t, err, text)
	}
}

func FuzzTXT(f *testing.F) {
	for _, seed := range []string{"", "plain", `a "b" \c`, "\x00\n\xff123", strings.Repeat(`"`, 600)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, text, endpoint.UnquoteTXT(endpoint.QuoteTXT(text)))
		require.LessOrEqual(t, len(endpoint.UnquoteTXT(text)), len(text))
	})
}

func TestLongTXTIsSplit(t *testing.T) {
	first := strings.Repeat("x", 255)
	assert.Equal(t, `"`+first+`" "y"`, endpoint.QuoteTXT(first+"y"))
}

func TestDomainFilter(t *testing.T) {
	filter, err := endpoint.NewDomainFilter([]string{"Example.com., .example.org", "team.example.net"}, []string{"corp.example.com"})
	require.NoError(t, err)
	for name, want := range map[string]bool{
		"example.com": true, "megacorp.example.com": true, "a.example.org": true,
		"notexample.com": false, "corp.example.com": false, "a.corp.example.com": false, "example.org": false,
	} {
		assert.Equal(t, want, filter.Match(name), name)
	}
	for apex, want := range map[string]bool{"example.net": true, "example.org": true, "a.example.com": true, "corp.example.com": false, "example.edu": false} {
		assert.Equal(t, want, filter.MatchZone(apex), apex)
	}
	_, err = endpoint.NewDomainFilter([]string{"*.example.com"}, nil)
	assert.ErrorContains(t, err, "write .example.com")
}

func TestDomainFilterJSON(t *testing.T) {
	for text, admitsWWW := range map[string]bool{
		`{}`: true, `{"include":["example.com"],"exclude":["www.example.com"]}`: false, `{"regexInclude":"^w","regexExclude":"org$"}`: true,
	} {
		var filter endpoint.DomainFilter
		require.NoError(t, json.Unmarshal([]byte(text), &filter))
		assert.Equal(t, admitsWWW, filter.Match("www.example.com"), text)
		again, err := json.Marshal(filter)
		require.NoError(t, err)
		assert.JSONEq(t, text, string(again))
	}
	assert.Error(t, json.Unmarshal([]byte(`{"include":["a.b"],"regexInclude":"c"}`), new(endpoint.DomainFilter)))
}
