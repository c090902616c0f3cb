package e2e

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

type etcdBackend struct {
	*lab.Etcd
	client *clientv3.Client
	ctx    context.Context
}

type etcdService struct {
	Host        string `json:"host,omitempty"`
	Text        string `json:"text,omitempty"`
	TTL         int    `json:"ttl"`
	TargetStrip int    `json:"targetstrip"`
}

func startEtcd(t *testing.T) etcdBackend {
	etcd, err := lab.StartEtcd()
	require.NoError(t, err)
	t.Cleanup(etcd.Close)
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{etcd.URL}, Logger: zap.NewNop()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return etcdBackend{etcd, client, t.Context()}
}

func (b etcdBackend) Flags() []string {
	return []string{"--provider=coredns", "ETCD_URLS=" + b.URL, "--domain-filter=example.com", "--domain-filter=example.org"}
}

func (b etcdBackend) Writes() (int, error) {
	reply, err := b.client.Get(b.ctx, "/")
	if err != nil {
		return 0, err
	}
	return int(reply.Header.Revision), nil
}

func reversed(text, from, to string) string {
	parts := strings.Split(text, from)
	slices.Reverse(parts)
	return strings.Join(parts, to)
}

// each calls visit with every key and its line.
func (b etcdBackend) each(visit func(key, line string) error) error {
	reply, err := b.client.Get(b.ctx, "/skydns/", clientv3.WithPrefix())
	for i := 0; err == nil && i < len(reply.Kvs); i++ {
		var s etcdService
		key := string(reply.Kvs[i].Key)
		_, name, _ := strings.Cut(reversed(strings.TrimPrefix(key, "/skydns/"), "/", "."), ".")
		if err = json.Unmarshal(reply.Kvs[i].Value, &s); err == nil && s.Text != "" {
			err = visit(key, recordLine{name, "TXT", s.Text, s.TTL}.String())
		} else if err == nil {
			err = visit(key, recordLine{name, endpoint.TargetType(s.Host), s.Host, s.TTL}.String())
		}
	}
	return err
}

func (b etcdBackend) Records() (lines []string, err error) {
	err = b.each(func(_, line string) error { lines = append(lines, line); return nil })
	return lines, err
}

func (b etcdBackend) Edit(remove, add []string) error {
	var ops []clientv3.Op
	err := b.each(func(key, line string) error {
		if slices.Contains(remove, line) {
			ops = append(ops, clientv3.OpDelete(key))
		}
		return nil
	})
	for _, line := range add {
		l := parseRecordLine(line)
		s := etcdService{Host: l.value, TTL: l.ttl, TargetStrip: 1}
		if l.recordType == "TXT" {
			s.Host, s.Text = "", l.value
		}
		value, _ := json.Marshal(s)
		ops = append(ops, clientv3.OpPut("/skydns/"+reversed(l.name, ".", "/")+"/"+rand.Text(), string(value)))
	}
	if err == nil {
		_, err = b.client.Txn(b.ctx).Then(ops...).Commit()
	}
	return err
}

func TestLoopOnCoreDNS(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startEtcd(t) })
}

func TestCoreDNSAnswersAndItsWatchRepairs(t *testing.T) {
	t.Parallel()
	const ours = "cart.example.com 300 A 192.0.2.10"
	b := startEtcd(t)
	server, err := lab.StartCoreDNS(b.Etcd, "example.com")
	require.NoError(t, err)
	t.Cleanup(server.Close)
	w := newWorld(t, b)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.start("--interval=1h")
	w.await(ours)
	w.edit([]string{ours}, []string{"cart.example.com 300 A 203.0.113.1"})
	w.await(ours)
	values, err := lab.Lookup(server.Addr, "cart.example.com", dns.TypeA)
	require.NoError(t, err)
	assert.Equal(t, []string{"192.0.2.10"}, values)

	// Groups keep a name's answer free of the names below it.
	w.put(annotated(web("shop/cart", "cart.example.com", "192.0.2.11"), "coredns-group", "all"),
		annotated(web("shop/eu", "eu.cart.example.com", "192.0.2.12"), "coredns-group", "eu"))
	w.await("cart.example.com A 192.0.2.11", "eu.cart.example.com A 192.0.2.12")
	values, err = lab.Lookup(server.Addr, "cart.example.com", dns.TypeA)
	require.NoError(t, err)
	assert.Equal(t, []string{"192.0.2.11"}, values)
}

func TestCoreDNSStrictlyOwned(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startEtcd(t))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), web("blog/cart", "cart.example.com", "192.0.2.11"))
	w.sync("--coredns-strictly-owned", "--txt-owner-id=east", "--namespace=shop")
	w.sync("--coredns-strictly-owned", "--txt-owner-id=west", "--namespace=blog")
	w.want("cart.example.com A 192.0.2.10", "cart.example.com A 192.0.2.11")
}

func TestCoreDNSOverTLS(t *testing.T) {
	t.Parallel()
	b := startEtcd(t)
	donor := httptest.NewTLSServer(nil) // for its certificate, which is for example.com
	donor.Close()
	listener, err := tls.Listen("tcp", lab.Loopback(0), &tls.Config{Certificates: donor.TLS.Certificates, NextProtos: []string{"h2"}})
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", strings.TrimPrefix(b.URL, "http://")); err == nil {
				go func() { _, _ = io.Copy(server, client); server.Close() }()
				go func() { _, _ = io.Copy(client, server); client.Close() }()
			}
		}
	}()

	w := newWorld(t, b)
	w.use("ETCD_URLS=https://" + listener.Addr().String())
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.once(1, "ETCD_CA_FILE="+b.Path("absent.pem")).says("ETCD_CA_FILE")
	w.once(0, "ETCD_CA_FILE="+certificateFile(t, donor), "ETCD_TLS_SERVER_NAME=example.com")
	w.want("cart.example.com A 192.0.2.10")
	w.idle(0, "ETCD_TLS_INSECURE=yes")
}
