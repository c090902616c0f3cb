package sink

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// route is all that decides how a connection is made. Connections are kept while it is unchanged.
type route struct{ proxy, ca, cert, key string }

func newRoute(spec *v1.ProviderSpec, secrets Secrets) (route, error) {
	r := route{
		proxy: cmp.Or(secrets.Main.Text("proxy"), strings.TrimSpace(spec.Proxy)),
		ca:    secrets.Cert.Text("ca.crt"), cert: secrets.Cert.Text("tls.crt"), key: secrets.Cert.Text("tls.key"),
	}
	if spec.CertSecretRef != nil && r.ca+r.cert+r.key == "" {
		return r, errors.New("the Secret of certSecretRef has none of the keys ca.crt, tls.crt and tls.key")
	}
	if spec.ProxySecretRef != nil {
		r.proxy = secrets.Proxy.Text("address")
	}
	if r.proxy != "" || spec.ProxySecretRef != nil {
		proxy, err := parseURL("proxy address", r.proxy, "http", "https", "socks5", "socks5h")
		if err != nil {
			return r, err
		}
		if username := secrets.Proxy.Text("username"); username != "" {
			proxy.User = url.UserPassword(username, secrets.Proxy.Line("password"))
		}
		r.proxy = proxy.String()
	}
	_, err := r.tlsConfig()
	return r, err
}

func (r route) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if r.ca != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(r.ca)) {
			return nil, errors.New("ca.crt contains no PEM certificate")
		}
	}
	if r.cert != "" || r.key != "" {
		pair, err := tls.X509KeyPair([]byte(r.cert), []byte(r.key))
		if err != nil {
			return nil, errors.New("tls.crt and tls.key must be a PEM certificate and its key")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// transport makes connections only to addresses that guard admits.
func (r route) transport(guard func(netip.Addr) error) (*http.Transport, error) {
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	proxy := http.ProxyFromEnvironment
	if r.proxy != "" {
		proxy = func(*http.Request) (*url.URL, error) { return url.Parse(r.proxy) }
	}
	// Control sees the address after resolution, so a host name cannot bypass the guard.
	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return guard(target.Addr())
	}}
	return &http.Transport{
		Proxy: guardProxy(proxy, guard), DialContext: dialer.DialContext, TLSClientConfig: config,
		ForceAttemptHTTP2: true, DisableCompression: true, MaxResponseHeaderBytes: 64 << 10,
		MaxIdleConnsPerHost: 16, IdleConnTimeout: 50 * time.Second, TLSHandshakeTimeout: 30 * time.Second,
	}, nil
}

type proxyFunc = func(*http.Request) (*url.URL, error)

// guardProxy checks the target of a request that goes through a proxy, since the dialer then sees
// only the proxy. A name that only the proxy can resolve is let through.
func guardProxy(choose proxyFunc, guard func(netip.Addr) error) proxyFunc {
	return func(request *http.Request) (*url.URL, error) {
		proxy, err := choose(request)
		if proxy == nil || err != nil {
			return nil, err
		}
		for _, addr := range lookUp(request.Context(), request.URL.Hostname()) {
			if err := guard(addr); err != nil {
				return nil, err
			}
		}
		return proxy, nil
	}
}
