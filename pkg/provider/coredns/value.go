package coredns

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

const (
	// defaultPriority is what CoreDNS serves for an entry whose priority is zero.
	defaultPriority = 10
	// storedZero stands for a priority or a port of zero, which would read as none. CoreDNS serves the lower 16 bits.
	storedZero = 1 << 16
	// spareLabel goes before the host of an MX or SRV entry, because CoreDNS cuts TargetStrip labels from
	// that host. No real host may have this label, or CoreDNS would serve the entry as a CNAME to it.
	spareLabel = "_cut."
	// maxTXTString is where CoreDNS cuts a text into strings.
	maxTXTString = 255
)

// value returns the value that the entry adds to the set of a type, or "" if it adds none.
func (e *entry) value(recordType string) string {
	switch {
	case recordType == endpoint.RecordTypeTXT:
		return e.textValue()
	case e.Host == "" || recordType != e.hostType():
		return ""
	case recordType != endpoint.RecordTypeMX && recordType != endpoint.RecordTypeSRV:
		return e.target()
	case strings.Contains(e.Host, " "):
		// This equals no wanted value, so the entry is replaced if it is ours.
		return e.Host + " (not served)"
	}
	priority := uint16(cmp.Or(e.Priority, defaultPriority))
	if recordType == endpoint.RecordTypeMX {
		return fmt.Sprintf("%d %s", priority, e.strippedHost())
	}
	return fmt.Sprintf("%d %d %d %s", priority, e.Weight, uint16(e.Port), e.strippedHost())
}

// target returns the host in canonical form, if it has one.
func (e *entry) target() string {
	if target, err := endpoint.ParseTarget(e.Host); err == nil {
		return target
	}
	return e.Host
}

// strippedHost returns the host name that CoreDNS serves in an MX or SRV record.
func (e *entry) strippedHost() string {
	labels := dns.SplitDomainName(strings.ToLower(e.Host))
	if e.TargetStrip < len(labels) && !e.hasAddress() {
		labels = labels[e.TargetStrip:]
	}
	return stored.Host(strings.Join(labels, "."))
}

// hostType returns the type of the entry's host, which is not stored. ExternalDNS puts the whole
// value of an MX or SRV record there, which CoreDNS cannot serve.
func (e *entry) hostType() string {
	const spacesInMX, spacesInSRV = 1, 3
	spaces := strings.Count(e.Host, " ")
	switch {
	case e.Mail || spaces == spacesInMX:
		return endpoint.RecordTypeMX
	case spaces == spacesInSRV:
		return endpoint.RecordTypeSRV
	case endpoint.InDomain(e.name, "in-addr.arpa") || endpoint.InDomain(e.name, "ip6.arpa"):
		return endpoint.RecordTypePTR
	}
	if e.Port != 0 && strings.HasPrefix(e.name, "_") && !e.hasAddress() {
		return endpoint.RecordTypeSRV
	}
	return endpoint.TargetType(e.target())
}

func (e *entry) hasAddress() bool {
	_, err := netip.ParseAddr(e.Host)
	return err == nil
}

// textValue returns the TXT value that CoreDNS serves. It reads a backslash as a zone file does.
func (e *entry) textValue() string {
	switch {
	case e.Text == "":
		return ""
	case !strings.Contains(e.Text, `\`) || stored.IsOwnership(e.Text):
		return stored.TextValue(e.Text)
	}
	escaped := strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`).Replace(e.Text)
	return stored.TextValue(endpoint.UnquoteTXT(`"` + escaped + `"`))
}

// setText stores a TXT value of edit.New.
func (e *entry) setText(edit endpoint.Edit, value string) error {
	text, err := stored.Text(edit, value)
	if err != nil || stored.IsOwnership(text) {
		e.Text = text
		return err
	}
	e.Text = strings.ReplaceAll(text, `\`, `\\`)
	for part := range slices.Chunk([]byte(e.Text), maxTXTString) {
		if strings.Count(string(part), `\`)%2 == 1 {
			return errors.New("CoreDNS would lose a backslash where it cuts the text into strings; move the backslash")
		}
	}
	return nil
}

// setHost stores a value of any other type.
func (e *entry) setHost(recordType, value string) (err error) {
	if recordType != endpoint.RecordTypeMX && recordType != endpoint.RecordTypeSRV {
		e.Host, err = endpoint.ParseTarget(value)
		return err
	}
	rr, err := rdata.ToRR(recordType, value)
	switch rr := rr.(type) {
	case *dns.MX:
		e.Mail = true
		e.Priority = cmp.Or(int(rr.Preference), storedZero)
		e.Host = withSpareLabel(rr.Mx)
	case *dns.SRV:
		e.Priority = cmp.Or(int(rr.Priority), storedZero)
		e.Weight = int(rr.Weight)
		e.Port = cmp.Or(int(rr.Port), storedZero)
		e.Host = withSpareLabel(rr.Target)
	}
	return err
}

func withSpareLabel(fqdn string) string {
	if fqdn == "." {
		return fqdn // it has no label to lose
	}
	return spareLabel + stored.Host(fqdn)
}
