package lab

import (
	"fmt"
	"strings"

	"github.com/miekg/dns"
)

// CoreDNS serves what an etcd holds under /skydns.
type CoreDNS struct {
	*Server
	// Addr answers DNS.
	Addr string
}

// StartCoreDNS starts a server for one zone, and for any further ones.
func StartCoreDNS(etcd *Etcd, zone string, further ...string) (*CoreDNS, error) {
	port := Port()
	var corefile strings.Builder
	for _, apex := range append([]string{zone}, further...) {
		fmt.Fprintf(&corefile, "%s:%d {\n\tbind 127.0.0.1\n\tetcd {\n\t\tendpoint %s\n\t}\n}\n", apex, port, etcd.URL)
	}
	server, err := NewServer("coredns", map[string]string{"Corefile": corefile.String()})
	if err != nil {
		return nil, err
	}
	c := &CoreDNS{Server: server, Addr: Loopback(port)}
	if err := server.Launch(func() error { _, err := Lookup(c.Addr, zone, dns.TypeSOA); return err }); err != nil {
		return nil, err
	}
	return c, nil
}
