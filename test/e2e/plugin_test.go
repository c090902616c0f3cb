package e2e

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

type pluginBackend struct {
	*plugin.Plugin
	url string
}

func startPlugin(t *testing.T, habits plugin.Habits) pluginBackend {
	p := &plugin.Plugin{Habits: habits}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	return pluginBackend{p, server.URL}
}

func (b pluginBackend) Flags() []string {
	return []string{"--provider=webhook", "--webhook-provider-url=" + b.url, "--webhook-provider-read-timeout=1m"}
}

func (b pluginBackend) Writes() (int, error) {
	_, writes := b.Counts()
	return writes, nil
}

func (b pluginBackend) lines(e plugin.Endpoint) (lines []string) {
	for _, target := range e.Targets {
		if e.RecordType == "TXT" && target[0] != '"' {
			target = endpoint.QuoteTXT(target)
		}
		lines = append(lines, recordLine{e.DNSName, e.RecordType, target, int(e.RecordTTL)}.String())
	}
	return lines
}

func (b pluginBackend) Records() (lines []string, _ error) {
	for _, e := range b.Plugin.Records() {
		lines = append(lines, b.lines(e)...)
	}
	return lines, nil
}

func (b pluginBackend) Edit(remove, add []string) error {
	b.Plugin.Edit(func(all []plugin.Endpoint) []plugin.Endpoint {
		all = slices.DeleteFunc(all, func(e plugin.Endpoint) bool { return slices.Contains(remove, b.lines(e)[0]) })
		for _, line := range add {
			l := parseRecordLine(line)
			all = append(all, plugin.Endpoint{DNSName: l.name, RecordType: l.recordType, RecordTTL: int64(l.ttl), Targets: []string{l.value}})
		}
		return all
	})
	return nil
}

func TestLoopOnAPlugin(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend {
		return startPlugin(t, plugin.Habits{FinalDots: true, OnePerTarget: true, IDs: true, BareTXT: true})
	})
}

func TestPluginWithoutAFilterOwnsItsApex(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startPlugin(t, plugin.Habits{NoFilter: true}))
	ownAndRelease(w, "shop/cart", "example.com", "cart.example.com")
	w.wantTXT()
}

func TestPluginThatDeletesWholeNamesLosesNothing(t *testing.T) {
	t.Parallel()
	const note = `cart.example.com 300 TXT "by hand"`
	w := newWorld(t, startPlugin(t, plugin.Habits{OnePerTarget: true, DeletesByName: true}))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.sync()
	w.plant(note)
	for _, address := range []string{"192.0.2.11", "192.0.2.12"} {
		w.put(web("shop/cart", "cart.example.com", address+" 2001:db8::c"))
		w.sync()
		w.want("cart.example.com A "+address, "cart.example.com AAAA 2001:db8::c")
	}
	w.remove("shop/cart")
	w.sync()
	w.wantTXT(note)
}

func TestPluginAndSetIdentifiers(t *testing.T) {
	t.Parallel()
	for name, forgetful := range map[string]bool{"Kept": false, "Ignored": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := startPlugin(t, plugin.Habits{Forgetful: forgetful})
			w := newWorld(t, b)
			for _, address := range []string{"192.0.2.10", "192.0.2.11"} {
				w.put(annotated(web("shop/cart", "cart.example.com", address), "set-identifier", "blue"))
				w.sync()
				w.want("cart.example.com A " + address)
			}
			assert.Equal(t, forgetful, b.Plugin.Records()[0].SetIdentifier == "")

			w.put(annotated(web("shop/second", "pair.example.com", "192.0.2.1"), "set-identifier", "blue"),
				annotated(web("shop/third", "pair.example.com", "192.0.2.2"), "set-identifier", "green"))
			w.sync()
			w.want("cart.example.com A 192.0.2.11", "pair.example.com A 192.0.2.1", "pair.example.com A 192.0.2.2")
		})
	}
}

func TestPluginThatStartsLateAndGoesAway(t *testing.T) {
	t.Parallel()
	b := startPlugin(t, plugin.Habits{})
	relay := startRelay(t, strings.TrimPrefix(b.url, "http://"))
	relay.Block()
	w := newWorld(t, b)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	p := w.start("--webhook-provider-url=http://"+relay.Addr(), "--min-event-sync-interval=0s")
	p.get("/healthz")
	relay.Restore()
	w.await("cart.example.com A 192.0.2.10")

	relay.Block()
	w.put(web("shop/cart", "cart.example.com", "192.0.2.11"))
	p.says("level=error", relay.Addr())
	relay.Restore()
	w.await("cart.example.com A 192.0.2.11")
	p.runs()
}

// servePlugin starts the binary as a plugin, and returns the flag that points another at it.
func servePlugin(t *testing.T, flags ...string) (*process, string) {
	addr, probes := lab.Loopback(lab.Port()), lab.Loopback(lab.Port())
	p := launch(t, append(flags, "--webhook-server", "--webhook-server-address="+addr, "--metrics-address="+probes, "--source=service")...)
	p.url = "http://" + probes
	p.get("/healthz")
	return p, "--webhook-provider-url=http://" + addr
}

func TestWebhookServer(t *testing.T) {
	t.Parallel()
	bind := startBIND(t)
	server, url := servePlugin(t, bind.Flags()...)
	w := newWorld(t, bind)
	w.use("--provider=webhook", url, "--webhook-provider-read-timeout=1m")
	caseLifecycle(w)
	caseApex(w)
	server.Stop()
	server.exits(0)

	dry, url := servePlugin(t, append(bind.Flags(), "--dry-run")...)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.idle(0, url, "--registry=noop")
	dry.says("Would write", "cart.example.com")
}

func TestWebhookServerAnswersDNS(t *testing.T) {
	t.Parallel()
	addr := lab.Loopback(lab.Port())
	_, url := servePlugin(t, "--provider=inmemory", "--inmemory-zone=example.com", "--serve-dns="+addr)
	w := newWorld(t, startPlugin(t, plugin.Habits{}))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.once(0, url)
	values, err := lab.Lookup(addr, "cart.example.com", dns.TypeA)
	require.NoError(t, err)
	assert.Equal(t, []string{"192.0.2.10"}, values)
}
