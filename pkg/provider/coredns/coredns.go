// Package coredns keeps records in etcd, in the layout that the etcd plugin of CoreDNS serves and
// that ExternalDNS writes.
package coredns

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/url"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	defaultPrefix  = "/skydns/"
	defaultURL     = "http://localhost:2379"
	defaultTimeout = 15 * time.Second
	// keepAlive finds a dead connection under an idle watch. etcd allows one ping in five seconds.
	keepAlive = 30 * time.Second
)

// Config says where the records are. The zero value is that of an etcd on this host.
type Config struct {
	// URLs are the members of one cluster, all http or all https. Each item may itself be a list.
	URLs               []string
	Username, Password string
	// TLS is for https. It is nil for the system's certificate authorities.
	TLS *tls.Config
	// Prefix is the path option of the CoreDNS plugin. The default is /skydns/.
	Prefix string
	// Domains is the controller's domain filter. Its domains are taken for the zones of the Corefile,
	// which etcd does not know. An MX record is refused if its host is outside its own zone.
	Domains endpoint.DomainFilter
	// Owner, if set, is written into every entry, and the entries of others are neither seen nor
	// changed. Several clusters can then each add their addresses to one name.
	Owner string
	// Timeout bounds one request. The default is 15 seconds.
	Timeout time.Duration
}

// Provider is one prefix in one etcd cluster. It has a single zone, with no apex.
type Provider struct {
	client  clientv3.Config
	layout  layout
	apexes  apexes
	timeout time.Duration

	mu   sync.Mutex
	zone *zone
}

// New checks cfg. It connects only when asked for its zones, and stays connected until Close.
func New(cfg Config) (*Provider, error) {
	urls := endpoint.SplitList(cfg.URLs...)
	if len(urls) == 0 {
		urls = []string{defaultURL}
	}
	scheme := ""
	for i, text := range urls {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
			return nil, option.Errorf("each of %s must have the form http://HOST:PORT or https://HOST:PORT", option.Field("URLs"))
		}
		scheme = cmp.Or(scheme, u.Scheme)
		if u.Scheme != scheme {
			return nil, option.Errorf("%s must not mix http and https", option.Field("URLs"))
		}
		urls[i] = scheme + "://" + u.Host
	}
	if (cfg.Username == "") != (cfg.Password == "") {
		return nil, option.Errorf("set both %s and %s, or neither", option.Field("Username"), option.Field("Password"))
	}
	p := &Provider{
		layout:  newLayout(cmp.Or(cfg.Prefix, defaultPrefix), cfg.Owner),
		apexes:  cfg.Domains.Domains(),
		timeout: cmp.Or(cfg.Timeout, defaultTimeout),
	}
	p.client = clientv3.Config{
		Endpoints: urls, Username: cfg.Username, Password: cfg.Password, Logger: zap.NewNop(),
		DialTimeout: p.timeout, DialKeepAliveTime: keepAlive, DialKeepAliveTimeout: p.timeout,
	}
	if scheme == "https" {
		p.client.TLS = cfg.TLS
	}
	return p, nil
}

// Zones implements [provider.Provider].
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.zone == nil {
		// The client outlives ctx, but logging in must end with it.
		cfg := p.client
		life, abort := context.WithCancel(context.WithoutCancel(ctx))
		defer context.AfterFunc(ctx, abort)()
		cfg.Context = life
		etcd, err := clientv3.New(cfg)
		if err != nil {
			return nil, classify(cfg.Endpoints, err)
		}
		p.zone = &zone{etcd: etcd, layout: p.layout, apexes: p.apexes, timeout: p.timeout}
	}
	return []provider.Zone{p.zone}, nil
}

// Close ends the connection, after which the zone is of no use.
func (p *Provider) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.zone == nil {
		return nil
	}
	return p.zone.etcd.Close()
}
