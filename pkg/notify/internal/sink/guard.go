package sink

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

var errRefusedAddress = errors.New("link-local and cloud metadata addresses are refused")

// checkAddr refuses the addresses that hand out a node's own cloud credentials. Private addresses
// are admitted, since services in the cluster are what many Providers are for.
func checkAddr(addr netip.Addr) error {
	addr = addr.WithZone("").Unmap()
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64
		bytes := addr.As16()
		addr = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	if addr.IsLinkLocalUnicast() || addr.IsMulticast() || addr.IsUnspecified() {
		return errRefusedAddress
	}
	for _, prefix := range []string{
		"100.100.100.200/32",     // Alibaba Cloud
		"168.63.129.16/32",       // Azure's WireServer
		"192.0.0.192/32",         // Oracle Cloud
		"fd00:c1::a9fe:a9fe/128", // Oracle Cloud
		"fd00:ec2::/32",          // AWS, with EKS Pod Identity
		"fd20:ce::254/128",       // Google Cloud
		"fd00:a9fe:a9fe::1/128",  // Akamai
		"fd00:42::42/128",        // Scaleway
	} {
		if netip.MustParsePrefix(prefix).Contains(addr) {
			return errRefusedAddress
		}
	}
	return nil
}

// checkHost refuses the hosts that are known to be such addresses without a DNS lookup. The Provider's
// status then shows the problem, and unusual spellings that only a proxy would resolve are covered too.
func checkHost(host string) error {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii // as net/http will send it
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		return checkAddr(addr)
	}
	if host == "metadata.google.internal" || host == "metadata.goog" {
		return errRefusedAddress
	}
	if _, err := strconv.ParseUint(host[strings.LastIndexByte(host, '.')+1:], 0, 64); err == nil {
		return errors.New("an IPv4 address must be four decimal numbers")
	}
	return nil
}

func lookUp(ctx context.Context, host string) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return addrs
}
