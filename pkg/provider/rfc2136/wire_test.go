package rfc2136

import (
	"crypto/sha256"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func TestSizeCoversTheLongestKeyAndZone(t *testing.T) {
	long := strings.Repeat(strings.Repeat("x", 61)+".", 4) + "com"
	key, err := (&Key{Name: "k." + long, Algorithm: "hmac-sha512", Secret: "c2VjcmV0"}).parse()
	require.NoError(t, err)
	z := &zone{apex: long}
	change := endpoint.Change{Edits: []endpoint.Edit{
		{Old: &endpoint.Record{Name: "a." + long, Type: "A", Values: []string{"192.0.2.1"}}},
		{New: &endpoint.Record{Name: long, Type: "TXT", Values: []string{`"text"`}}},
	}}
	request, err := z.newUpdate([]endpoint.Change{change})
	require.NoError(t, err)
	wire, _, err := key.pack(request, time.Now())
	require.NoError(t, err)
	require.LessOrEqual(t, len(wire), z.size(change)+envelope)
}

func TestOnlyAGSSUpdateMayBeAnsweredWithItsOwnSignature(t *testing.T) {
	update, transfer := new(dns.Msg).SetUpdate("com."), new(dns.Msg).SetAxfr("com.")
	for _, c := range []struct {
		algorithm string
		request   *dns.Msg
		want      error
	}{{gssAlgorithm, update, nil}, {gssAlgorithm, transfer, errBadSignature}, {dns.HmacSHA256, update, errBadSignature}} {
		key := &signingKey{name: "key.", algorithm: c.algorithm, signer: sharedSecret{sha256.New, []byte("secret")}}
		wire, signatures, err := key.pack(c.request, time.Now())
		require.NoError(t, err)
		wire[flagsAt] |= 0x80 // makes it a reply
		reply, err := parseMessage(wire, c.request.Id)
		require.NoError(t, err)
		require.Equal(t, c.want, signatures.verify(reply, time.Now()))
	}
}

// FuzzReply shows that no reply makes the readers panic.
func FuzzReply(f *testing.F) {
	key, err := (&Key{Name: "key", Secret: "c2VjcmV0"}).parse()
	require.NoError(f, err)
	reply := &dns.Msg{MsgHdr: dns.MsgHdr{Response: true}, Compress: true}
	for _, line := range []string{"com SOA ns. admin. 2 1 1 1 1", "com SOA ns. admin. 1 1 1 1 1", "a.com A 192.0.2.1", `a.com TXT "a" "b"`, "b.com CNAME A.com"} {
		rr, err := dns.NewRR(line)
		require.NoError(f, err)
		reply.Answer = append(reply.Answer, rr)
	}
	wire, _, err := key.pack(reply, time.Now())
	require.NoError(f, err)
	for end := 0; end <= len(wire); end += 7 {
		f.Add(wire[:len(wire)-end])
	}
	f.Fuzz(func(_ *testing.T, wire []byte) {
		m, err := parseMessage(wire, 0)
		if err != nil {
			return
		}
		_ = (&chain{key: key}).verify(m, time.Now())
		_, _ = newDifference(cursor{serial: 1, previous: 1}).handle(m)
		_, _ = newListing("com", func(endpoint.Record) {}, false).handle(m)
	})
}

func TestSizeBoundsEveryKindOfEdit(t *testing.T) {
	z := &zone{apex: "example.com"}
	set := func(recordType string, values ...string) *endpoint.Record {
		return &endpoint.Record{Name: "www.example.com", Type: recordType, Values: values}
	}
	address, text := set("A", "192.0.2.1", "192.0.2.2"), set("TXT", endpoint.QuoteTXT(strings.Repeat("x", 600)), strings.Repeat("y", 600))
	for _, change := range []endpoint.Change{
		{Edits: []endpoint.Edit{{New: address}, {New: text}}, Vacant: []string{address.Name}},
		{Edits: []endpoint.Edit{{New: set("AAAA", "::1")}}, Unchanged: []endpoint.Record{*text}},
		{Edits: []endpoint.Edit{{Old: address}, {New: set("CNAME", "lb.example.net")}}},
		{Edits: []endpoint.Edit{{Old: text, New: text}}},
	} {
		request, err := z.newUpdate([]endpoint.Change{change})
		require.NoError(t, err)
		empty, err := z.newUpdate(nil)
		require.NoError(t, err)
		require.LessOrEqual(t, request.Len()-empty.Len(), z.size(change))
	}
}

func TestAnUpdateReadsBackAsWritten(t *testing.T) {
	for _, apex := range []string{"example.com", ""} {
		var change endpoint.Change
		var want []string
		for _, name := range []string{"example.com", "www.example.com", "*.a.b.example.com", "notexample.com", "other.org"} {
			change.Edits = append(change.Edits, endpoint.Edit{New: &endpoint.Record{Name: name, Type: "CNAME", TTL: 60, Values: []string{"lb.example.com"}}})
			change.Vacant, want = append(change.Vacant, name), append(want, name+".\t60\tIN\tCNAME\tlb.example.com.")
		}
		request, err := (&zone{apex: apex}).newUpdate([]endpoint.Change{change})
		require.NoError(t, err)
		wire, err := request.Pack()
		require.NoError(t, err)
		var message dns.Msg
		require.NoError(t, message.Unpack(wire))
		require.Len(t, message.Ns, len(want))
		for i, rr := range message.Ns {
			require.Equal(t, want[i], rr.String())
			require.Equal(t, dns.RR_Header{Name: change.Vacant[i] + ".", Rrtype: dns.TypeANY, Class: dns.ClassNONE}, *message.Answer[i].Header())
		}
	}
}

func TestAnUpdateRefusesWhatIsNoName(t *testing.T) {
	for _, labels := range []string{"a..b", strings.Repeat("x", 64), strings.Repeat("x.", 121) + "x"} {
		_, err := (&zone{apex: "example.com"}).newUpdate([]endpoint.Change{{Vacant: []string{labels + ".example.com"}}})
		require.ErrorContains(t, err, "not a DNS name")
	}
}
