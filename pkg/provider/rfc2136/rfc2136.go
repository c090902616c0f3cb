// Package rfc2136 publishes in any DNS server that takes dynamic updates (RFC 2136) and allows zone
// transfers, such as BIND or Knot.
//
// A zone is read once by AXFR and followed by SOA and IXFR. Every update states what it expects to
// find, so it fails rather than overwrite what someone else has written.
package rfc2136

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Config says where the zones are and how to sign for them.
type Config struct {
	// Hosts are names or addresses of servers that all hold all the zones. Each may have a port.
	Hosts []string
	// Port is for hosts without one. The default is 53, or 853 with TLS.
	Port int
	// Balance chooses the host that each zone starts with.
	Balance Balance
	// Zones are the apexes.
	Zones []string

	// Key or Kerberos signs the messages. With neither, they go unsigned.
	Key      *Key
	Kerberos *Kerberos
	// TLS, if set, is used for every connection.
	TLS *tls.Config
	// Timeout bounds the wait for a connection and for each message. The default is 20 seconds.
	Timeout time.Duration

	// MinTTL raises any lower TTL.
	MinTTL time.Duration
	// BatchSize is the most names in one update. With zero, an update holds as many as fit.
	BatchSize int
}

// Balance spreads zones over hosts. A zone stays with its host until that fails, because hosts
// that replicate to each other may lag, and their serial numbers may differ.
type Balance string

// The ways to choose a zone's first host.
const (
	BalanceDisabled   Balance = "disabled" // the first one; also the zero value's meaning
	BalanceRoundRobin Balance = "round-robin"
	BalanceRandom     Balance = "random"
)

// Provider is a set of zones on one or more servers.
type Provider struct {
	hosts     []*host
	balance   Balance
	apexes    []string
	minTTL    endpoint.TTL
	batchSize int
}

// New checks config. It asks no server.
func New(config Config) (*Provider, error) {
	p := &Provider{balance: config.Balance, minTTL: endpoint.TTL(config.MinTTL / time.Second), batchSize: config.BatchSize}
	switch {
	case !slices.Contains([]Balance{"", BalanceDisabled, BalanceRoundRobin, BalanceRandom}, p.balance):
		return nil, option.Errorf("%s: %q is not disabled, round-robin or random", option.Field("Balance"), p.balance)
	case p.minTTL < 0 || p.minTTL > math.MaxInt32:
		return nil, option.Errorf("%s: %s is not a valid TTL", option.Field("MinTTL"), config.MinTTL)
	case p.batchSize < 0:
		return nil, option.Errorf("%s must not be negative", option.Field("BatchSize"))
	case config.Port < 0 || config.Port > math.MaxUint16:
		return nil, option.Errorf("%s: %d is not a valid port", option.Field("Port"), config.Port)
	}
	var err error
	if p.apexes, err = parseZones(config.Zones); err != nil {
		return nil, err
	}
	if p.hosts, err = newHosts(config); err != nil {
		return nil, err
	}
	return p, nil
}

func parseZones(lists []string) (apexes []string, err error) {
	for _, text := range endpoint.SplitList(lists...) {
		apex := ""
		if text != "." {
			if apex, err = endpoint.ParseName(text); err != nil {
				return nil, option.Errorf("%s: %q is not a zone: %w", option.Field("Zones"), text, err)
			}
		}
		if !slices.Contains(apexes, apex) {
			apexes = append(apexes, apex)
		}
	}
	if len(apexes) == 0 {
		return nil, option.Errorf("%s is needed: name each zone to publish in", option.Field("Zones"))
	}
	return apexes, nil
}

func newHosts(config Config) ([]*host, error) {
	keys, err := newKeyring(config)
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(config.Timeout, 20*time.Second)
	port := 53
	plain := &net.Dialer{Timeout: timeout}
	dial := plain.DialContext
	if config.TLS != nil {
		secure := &tls.Dialer{NetDialer: plain, Config: config.TLS.Clone()}
		secure.Config.NextProtos = []string{"dot"} // RFC 9103 requires this for transfers.
		dial = secure.DialContext
		port = 853
	}
	var hosts []*host
	for _, text := range endpoint.SplitList(config.Hosts...) {
		addr, err := parseHost(text, cmp.Or(config.Port, port))
		if err != nil {
			return nil, option.Errorf("%s: %q is not a host: %w", option.Field("Hosts"), text, err)
		}
		hosts = append(hosts, &host{addr: addr, dial: dial, timeout: timeout, keys: keys(), idle: make(chan *conn, maxIdle)})
	}
	if len(hosts) == 0 {
		return nil, option.Errorf("%s is needed: name the primary server", option.Field("Hosts"))
	}
	return hosts, nil
}

func parseHost(text string, defaultPort int) (addr string, err error) {
	name, port, err := net.SplitHostPort(text)
	if err != nil {
		name, port = strings.Trim(text, "[]"), strconv.Itoa(defaultPort)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("write a name or an address, with or without :PORT")
	}
	if _, err := netip.ParseAddr(name); err != nil {
		if _, err := endpoint.ParseName(name); err != nil {
			return "", err
		}
	}
	return net.JoinHostPort(name, port), nil
}

// Zones returns the configured zones, without asking a server.
func (p *Provider) Zones(context.Context) ([]provider.Zone, error) {
	zones := make([]provider.Zone, len(p.apexes))
	for i, apex := range p.apexes {
		z := &zone{spellings: spellings{}, Provider: p, apex: apex}
		switch p.balance {
		case BalanceRoundRobin:
			z.current = i % len(p.hosts)
		case BalanceRandom:
			z.current = rand.IntN(len(p.hosts))
		case BalanceDisabled:
		}
		zones[i] = z
	}
	return zones, nil
}
