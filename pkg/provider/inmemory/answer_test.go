package inmemory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func question(name string, qtype uint16) *dns.Msg { return new(dns.Msg).SetQuestion(name+".", qtype) }

func addresses(name string, n int) string {
	var line strings.Builder
	line.WriteString(name + " A")
	for i := range n {
		fmt.Fprintf(&line, " 192.0.2.%d", i+1)
	}
	return line.String()
}

func sample(t testing.TB) *Provider {
	return filled(t,
		"www.example.com A 192.0.2.1",
		`note.example.com TXT "hello"`,
		"deep.empty.example.com A 192.0.2.2",
		"*.apps.example.com A 192.0.2.3",
		"own.apps.example.com AAAA 2001:db8::1",
		"*.links.example.com CNAME www.example.com",
		"out.example.com CNAME lb.example.net",
		"dangling.example.com CNAME absent.example.com",
		"ping.example.com CNAME pong.example.com",
		"pong.example.com CNAME ping.example.com",
		"sub.example.com NS ns.sub.example.com",
		"ns.sub.example.com A 192.0.2.53",
		"www.team.example.com A 192.0.2.4",
		"old.example.com DNAME example.com",
		"hidden.old.example.com A 192.0.2.5",
		"away.example.com DNAME "+strings.Repeat(strings.Repeat("x", 60)+".", 4)+"example",
		"loop.example.com DNAME loop.example.com",
		addresses("forty.example.com", 40),
		addresses("hundred.example.com", 100),
	)
}

func summary(reply *dns.Msg) string {
	parts := []string{dns.RcodeToString[reply.Rcode]}
	if reply.Authoritative {
		parts[0] += " aa"
	}
	for i, section := range [][]dns.RR{reply.Answer, reply.Ns, reply.Extra} {
		for _, rr := range section {
			parts = append(parts, fmt.Sprint([]string{"", "authority ", "glue "}[i],
				rr.Header().Name, " ", dns.TypeToString[rr.Header().Rrtype], " ", dns.Field(rr, 1)))
		}
	}
	return strings.Join(parts, "; ")
}

func TestAnswers(t *testing.T) {
	const soa = "authority example.com. SOA ns.example.com."
	const dname = "old.example.com. DNAME example.com."
	address := serve(t, sample(t))
	for query, want := range map[string]string{
		"www.example.com A":         "NOERROR aa; www.example.com. A 192.0.2.1",
		"wWw.ExamPle.com A":         "NOERROR aa; wWw.ExamPle.com. A 192.0.2.1",
		"www.example.com ANY":       "NOERROR aa; www.example.com. A 192.0.2.1",
		"note.example.com TXT":      "NOERROR aa; note.example.com. TXT hello",
		"example.com SOA":           "NOERROR aa; example.com. SOA ns.example.com.",
		"example.com NS":            "NOERROR aa; example.com. NS ns.example.com.",
		"www.example.com AAAA":      "NOERROR aa; " + soa,
		"empty.example.com A":       "NOERROR aa; " + soa,
		"absent.example.com A":      "NXDOMAIN aa; " + soa,
		"x.www.example.com A":       "NXDOMAIN aa; " + soa,
		"x.y.apps.example.com A":    "NOERROR aa; x.y.apps.example.com. A 192.0.2.3",
		"x.apps.example.com AAAA":   "NOERROR aa; " + soa,
		"apps.example.com A":        "NOERROR aa; " + soa,
		"own.apps.example.com A":    "NOERROR aa; " + soa,
		"x.own.apps.example.com A":  "NXDOMAIN aa; " + soa,
		`x\.apps.example.com A`:     "NXDOMAIN aa; " + soa,
		"x.links.example.com A":     "NOERROR aa; x.links.example.com. CNAME www.example.com.; www.example.com. A 192.0.2.1",
		"x.links.example.com CNAME": "NOERROR aa; x.links.example.com. CNAME www.example.com.",
		"out.example.com A":         "NOERROR aa; out.example.com. CNAME lb.example.net.",
		"dangling.example.com A":    "NXDOMAIN aa; dangling.example.com. CNAME absent.example.com.; " + soa,
		"ping.example.com A":        "NOERROR aa; ping.example.com. CNAME pong.example.com.; pong.example.com. CNAME ping.example.com.",
		"x.sub.example.com A":       "NOERROR; authority sub.example.com. NS ns.sub.example.com.; glue ns.sub.example.com. A 192.0.2.53",
		"sub.example.com NS":        "NOERROR; authority sub.example.com. NS ns.sub.example.com.; glue ns.sub.example.com. A 192.0.2.53",
		"old.example.com A":         "NOERROR aa; " + soa,
		"old.example.com DNAME":     "NOERROR aa; " + dname,
		"www.old.example.com A":     "NOERROR aa; " + dname + "; www.old.example.com. CNAME www.example.com.; www.example.com. A 192.0.2.1",
		"www.old.example.com CNAME": "NOERROR aa; " + dname + "; www.old.example.com. CNAME www.example.com.",
		"hidden.old.example.com A":  "NXDOMAIN aa; " + dname + "; hidden.old.example.com. CNAME hidden.example.com.; " + soa,
		"old.old.example.com A":     "NOERROR aa; " + dname + "; old.old.example.com. CNAME old.example.com.; " + soa,
		"x.loop.example.com A":      "NOERROR aa; loop.example.com. DNAME loop.example.com.; x.loop.example.com. CNAME x.loop.example.com.",
		"sub.example.com DS":        "NOERROR aa; " + soa,
		"www.team.example.com A":    "NOERROR aa; www.team.example.com. A 192.0.2.4",
		"x.team.example.com A":      "NXDOMAIN aa; authority team.example.com. SOA ns.team.example.com.",
		"www.example.org A":         "REFUSED",
		`www\.example.com A`:        "REFUSED",
		"example.com AXFR":          "REFUSED",
	} {
		name, qtype, _ := strings.Cut(query, " ")
		for _, network := range []string{"udp", "tcp"} {
			reply := exchange(t, network, address, question(name, dns.StringToType[qtype]))
			assert.Equal(t, want, summary(reply), "%s over %s", query, network)
			assert.False(t, reply.RecursionAvailable)
		}
	}
}

func TestADNAMEThatMakesANameTooLong(t *testing.T) {
	p := sample(t)
	assert.Equal(t, dns.RcodeSuccess, p.respond(question("a.away.example.com", dns.TypeA), false).Rcode)
	assert.Equal(t, dns.RcodeYXDomain, p.respond(question("ab.away.example.com", dns.TypeA), false).Rcode)
}

func TestTruncation(t *testing.T) {
	address := serve(t, sample(t))
	edns := func(name string) *dns.Msg { return question(name, dns.TypeA).SetEdns0(4096, false) }
	assert.True(t, exchange(t, "udp", address, question("forty.example.com", dns.TypeA)).Truncated)
	assert.Len(t, exchange(t, "udp", address, edns("forty.example.com")).Answer, 40)
	assert.True(t, exchange(t, "udp", address, edns("hundred.example.com")).Truncated)
	assert.Len(t, exchange(t, "tcp", address, question("hundred.example.com", dns.TypeA)).Answer, 100)
}

func TestOddQueries(t *testing.T) {
	p := sample(t)
	future := question("www.example.com", dns.TypeA).SetEdns0(1232, false)
	future.IsEdns0().SetVersion(1)
	chaos := question("www.example.com", dns.TypeA)
	chaos.Question[0].Qclass = dns.ClassCHAOS
	assert.Equal(t, dns.RcodeBadVers, p.respond(future, true).Rcode)
	assert.Equal(t, dns.RcodeRefused, p.respond(chaos, true).Rcode)
	assert.Equal(t, dns.RcodeNotImplemented, p.respond(new(dns.Msg).SetUpdate("example.com."), true).Rcode)
	assert.Equal(t, dns.RcodeFormatError, p.respond(new(dns.Msg), true).Rcode)
}

func TestServerFailureUntilSynced(t *testing.T) {
	p, err := New(Config{Zones: []string{"example.com"}, NameServers: []string{"b.example.net,a.example.net"}})
	require.NoError(t, err)
	query := question("example.com", dns.TypeNS)
	assert.Equal(t, "SERVFAIL", summary(p.respond(query, true)))
	p.zones[0].Synced()
	assert.Equal(t, "NOERROR aa; example.com. NS a.example.net.; example.com. NS b.example.net.", summary(p.respond(query, true)))
}

func FuzzRespond(f *testing.F) {
	for _, query := range []*dns.Msg{
		question("www.example.com", dns.TypeA), question("x.links.example.com", dns.TypeANY),
		question("ping.example.com", dns.TypeA), question(`\000\..apps.example.com`, dns.TypeTXT),
		question("x.sub.example.com", dns.TypeDS), question(`a\.b.Old.example.com`, dns.TypeA),
		question("", dns.TypeNS), new(dns.Msg).SetAxfr("example.com."),
		question("hundred.example.com", dns.TypeA).SetEdns0(0, true),
	} {
		packet, err := query.Pack()
		require.NoError(f, err)
		f.Add(packet)
	}
	p := sample(f)
	f.Fuzz(func(t *testing.T, packet []byte) {
		query := new(dns.Msg)
		if query.Unpack(packet) != nil {
			return
		}
		packet, err := p.respond(query, true).Pack()
		require.NoError(t, err)
		require.LessOrEqual(t, len(packet), maxUDPSize)
		require.True(t, query.IsEdns0() != nil || len(packet) <= dns.MinMsgSize)
		reply := new(dns.Msg)
		require.NoError(t, reply.Unpack(packet))
		require.True(t, reply.Response && reply.Id == query.Id && !reply.RecursionAvailable)
	})
}

func BenchmarkRespond(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		lines := []string{"*.apps.example.com A 192.0.2.1"}
		for i := range size {
			lines = append(lines, fmt.Sprintf("host-%d.example.com A 192.0.2.1", i))
		}
		p := filled(b, lines...)
		for _, label := range []string{"host-7", "x.apps", "absent"} {
			b.Run(fmt.Sprintf("names=%d/%s", size, label), func(b *testing.B) {
				query := question(label+".example.com", dns.TypeA)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := p.respond(query, true).Pack(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
