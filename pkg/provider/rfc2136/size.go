package rfc2136

import (
	"net"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	// envelope is room for a header, and for a zone name and a TSIG record of the greatest length.
	envelope = 660
	// updateRoom is what that leaves for changes.
	updateRoom = dns.MaxMsgSize - envelope
)

// size returns the most bytes that a change adds to a message.
func (z *zone) size(change endpoint.Change) (bytes int) {
	head := func(name string) int { return len(name) - len(z.apex) + pointerSize + recordTail }
	whole := func(set *endpoint.Record) (bytes int) {
		for _, value := range set.Values {
			bytes += head(set.Name)
			switch set.Type {
			case endpoint.RecordTypeA:
				bytes += net.IPv4len
			case endpoint.RecordTypeAAAA:
				bytes += net.IPv6len
			case endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB: // a listed address may be shorter as text
				bytes += len(value) + (1+strings.Count(value, ","))*net.IPv6len
			default:
				bytes += len(value) + len(value)/255 + 2
			}
		}
		return bytes
	}
	for i := range change.Unchanged {
		bytes += whole(&change.Unchanged[i])
	}
	for _, name := range change.Vacant {
		bytes += head(name)
	}
	for _, edit := range change.Edits {
		if edit.Old != nil {
			bytes += whole(edit.Old) + head(edit.Old.Name)
		}
		if edit.New != nil {
			bytes += whole(edit.New)
		}
		if edit.Old == nil && !slices.Contains(change.Vacant, edit.New.Name) {
			bytes += (1 + len(rivalsOf(edit.New.Type))) * head(edit.New.Name)
		}
	}
	return bytes
}
