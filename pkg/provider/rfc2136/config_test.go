package rfc2136

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func TestHostsAndZonesAsPeopleTypeThem(t *testing.T) {
	p, err := New(Config{
		Hosts: []string{"ns.example.net, 192.0.2.1:5353", "2001:db8::1", "[2001:db8::2]", "[2001:db8::3]:54", ""},
		Zones: []string{"Example.COM., example.com", "bücher.example", "."},
		TLS:   &tls.Config{},
	})
	require.NoError(t, err)
	var addrs []string
	for _, h := range p.hosts {
		addrs = append(addrs, h.addr)
	}
	assert.Equal(t, []string{"ns.example.net:853", "192.0.2.1:5353", "[2001:db8::1]:853", "[2001:db8::2]:853", "[2001:db8::3]:54"}, addrs)
	assert.Equal(t, []string{"example.com", "xn--bcher-kva.example", ""}, p.apexes)
}

func TestBadConfigNamesItsField(t *testing.T) {
	const secret = "c2VjcmV0"
	for says, spoil := range map[string]func(*Config){
		"Hosts is needed":   func(c *Config) { c.Hosts = nil },
		`Hosts: "tcp://ns"`: func(c *Config) { c.Hosts = []string{"tcp://ns"} },
		"Port":              func(c *Config) { c.Port = 70000 },
		"Zones is needed":   func(c *Config) { c.Zones = nil },
		`Zones: "a..b"`:     func(c *Config) { c.Zones = []string{"a..b"} },
		"Key.Name":          func(c *Config) { c.Key.Name = "" },
		"Key.Secret must":   func(c *Config) { c.Key.Secret = `"` + secret + `"` },
		"Key.Algorithm":     func(c *Config) { c.Key.Algorithm = secret },
		"MinTTL":            func(c *Config) { c.MinTTL = -time.Minute },
		"BatchSize":         func(c *Config) { c.BatchSize = -1 },
		"Balance":           func(c *Config) { c.Balance = "fastest" },
	} {
		config := Config{Hosts: []string{"127.0.0.1"}, Zones: []string{"example.com"}, Key: &Key{Name: "key", Secret: secret}}
		spoil(&config)
		_, err := New(config)
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestKrb5ConfAsPeopleSaveIt(t *testing.T) {
	const clean = "[libdefaults]\n  default_realm = CORP.TEST\n[realms]\n  CORP.TEST = {\n    kdc = dc.corp.test\n  }\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":     clean,
		"Notepad":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":    wide,
		"in YAML":   "# comment\n\n" + strings.ReplaceAll(clean, "\n", " \n\t"),
		"RHEL":      "includedir /etc/krb5.conf.d/\n[logging]\n default = FILE:/var/log/krb5libs.log\n" + clean,
		"Kerberos4": strings.Replace(clean, "  }", "    v4_instance_convert = {\n      mit = mit.test\n    }\n  }", 1),
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "krb5.conf")
			require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
			account, err := (&Kerberos{Username: "dns", Password: "secret", ConfigFile: file}).parse()
			require.NoError(t, err)
			_, kdcs, err := account.settings.GetKDCs(account.realm, true)
			require.NoError(t, err)
			assert.Equal(t, map[int]string{1: "dc.corp.test:88"}, kdcs)
		})
	}
}

func TestMinTTLAndBatchSize(t *testing.T) {
	p, err := New(Config{Hosts: []string{"127.0.0.1"}, Zones: []string{"example.com"}, MinTTL: 10 * time.Minute, BatchSize: 50})
	require.NoError(t, err)
	z := &zone{Provider: p}
	got, err := z.Normalize(t.Context(), []endpoint.Record{{TTL: 0}, {TTL: 60}, {TTL: 900}})
	require.NoError(t, err)
	assert.Equal(t, []endpoint.Record{{TTL: 0}, {TTL: 600}, {TTL: 900}}, got)
	assert.EqualValues(t, 600, z.Info().DefaultTTL)
	assert.Equal(t, 50, z.Info().Limits[1].Max)
}
