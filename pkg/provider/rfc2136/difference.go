package rfc2136

import (
	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// maxSteps bounds a difference, which is held in memory whole. A listing is not.
const maxSteps = 10_000

// difference reads an IXFR (RFC 1995): the newest SOA; then for each version the old SOA, what was
// removed, the new SOA and what was added; then the newest SOA again.
//
// Where it can, it starts one version before the cursor, and checks that this version is the one
// that was seen.
type difference struct {
	from cursor
	// at is the version that has been read so far, and newest the serial of the last one.
	at     cursor
	newest uint32
	// caughtUp is set once the IXFR has reached from. Only the steps after that are new.
	caughtUp bool
	steps    []provider.Step
	// added are the records that came, for their spellings.
	added []answer
	// soas counts the SOAs so far, and old is the one that opened the current version.
	soas  int
	old   answer
	ended bool
}

func newDifference(from cursor) *difference {
	return &difference{from: from, at: cursor{host: from.host, serial: from.previous, previous: from.previous}}
}

func (d *difference) handle(m *message) (more bool, err error) {
	err = m.answers(d.visit)
	if err == nil && (d.soas == 0 || d.ended && !d.caughtUp) {
		err = errRelist
	}
	return !d.ended, err
}

func (d *difference) visit(a answer) error {
	if d.ended {
		return errRelist
	}
	if a.recordType != dns.TypeSOA {
		return d.visitRecord(a)
	}
	d.soas++
	switch {
	case d.soas == 1:
		d.newest = a.serial
		if !newer(d.newest, d.from.serial) {
			return errRelist
		}
	case d.soas%2 == 0:
		return d.openVersion(a)
	default:
		d.at.previous = d.at.serial
		d.at.serial = a.serial
		if a.value != d.old.value || a.ttl != d.old.ttl {
			d.add(provider.Step{Record: d.old.record(), Removed: true}, provider.Step{Record: a.record()})
		}
	}
	return nil
}

func (d *difference) visitRecord(a answer) error {
	if d.soas < 2 || len(d.steps) >= maxSteps { // below 2, the server is sending the whole zone
		return errRelist
	}
	removed := d.soas%2 == 0
	if removed {
		d.at.change -= digestOf(a)
	} else {
		d.at.change += digestOf(a)
		d.added = append(d.added, a)
	}
	d.add(provider.Step{Record: a.record(), Removed: removed})
	return nil
}

// openVersion takes the SOA that the next removals start from, or the one that ends the transfer.
func (d *difference) openVersion(soa answer) error {
	if soa.serial != d.at.serial {
		return errRelist
	}
	d.at.soa = digestOf(soa)
	if !d.caughtUp && soa.serial == d.from.serial {
		if d.at != d.from {
			return errRelist
		}
		d.caughtUp = true
	}
	d.old = soa
	d.ended = soa.serial == d.newest
	if !d.ended {
		d.at.change = 0
	}
	return nil
}

func (d *difference) add(steps ...provider.Step) {
	if d.caughtUp {
		d.steps = append(d.steps, steps...)
	}
}
