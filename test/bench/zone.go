package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// await returns when name has the address, perhaps among others.
func (st *stage) await(ctx context.Context, name, address string) error {
	return st.awaitAnswer(ctx, name, func(addresses []string) bool { return slices.Contains(addresses, address) })
}

// awaitAnswer returns when the sorted addresses of name are right. It asks often at first, and never so as to be a load.
func (st *stage) awaitAnswer(ctx context.Context, name string, right func(addresses []string) bool) error {
	for began := time.Now(); ctx.Err() == nil; time.Sleep(time.Since(began)/50 + 100*time.Microsecond) {
		addresses, err := lab.Lookup(st.dnsAddr, name, dns.TypeA)
		if err == nil && right(addresses) {
			return nil
		}
		if time.Since(began) > patience {
			return fmt.Errorf("%s never got the right addresses, and has %v", name, addresses)
		}
	}
	return ctx.Err()
}

// wanted returns the sorted addresses that each name should have.
func (st *stage) wanted() map[string][]string {
	wanted := st.mix.wanted()
	for _, a := range st.fleet {
		for _, host := range a.hosts {
			wanted[host] = append(wanted[host], a.address)
		}
	}
	for name, addresses := range wanted {
		slices.Sort(addresses)
		wanted[name] = slices.Compact(addresses)
	}
	return wanted
}

// checkZone fails unless the zone has the wanted addresses, an ownership record for each name, and nothing else.
// Of a plugin it checks only the addresses.
func (st *stage) checkZone() error {
	wanted := st.wanted()
	if st.bind == nil {
		for name, want := range wanted {
			if got, _ := lab.Lookup(st.dnsAddr, name, dns.TypeA); !slices.Equal(got, want) {
				return fmt.Errorf("%s has the addresses %v, and not %v", name, got, want)
			}
		}
		return nil
	}
	lines, err := st.bind.Records()
	if err != nil {
		return err
	}
	published, ownershipRecords := map[string][]string{}, 0
	for _, line := range lines {
		fields := strings.Fields(line)
		name, recordType, value := fields[0], fields[2], fields[3]
		switch {
		case recordType == "TXT":
			ownershipRecords++
		case recordType == "A" && wanted[name] != nil:
			published[name] = append(published[name], value)
		default:
			return fmt.Errorf("nothing asks for the record %s", line)
		}
	}
	for name, want := range wanted {
		if !slices.Equal(published[name], want) {
			return fmt.Errorf("%s has the addresses %v, and not %v", name, published[name], want)
		}
	}
	if ownershipRecords != len(wanted) {
		return fmt.Errorf("there are %d ownership records for %d names", ownershipRecords, len(wanted))
	}
	return nil
}

// awaitZone waits until the whole zone is right, and returns the time of its last write. It watches
// the serial, because asking for thousands of names would take longer than writing them.
func (st *stage) awaitZone(ctx context.Context) (lastWrite time.Time, err error) {
	const quiet = 2 * time.Second
	var last []string
	checked := false
	for began := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if soa, _ := lab.Lookup(st.dnsAddr, "example.com", dns.TypeSOA); soa != nil && !slices.Equal(soa, last) {
			last, lastWrite, checked = soa, time.Now(), false
		}
		if !checked && time.Since(lastWrite) > quiet {
			checked = true
			if err = st.checkZone(); err == nil {
				return st.confirmLastWrite(last, lastWrite), nil
			}
		}
		if time.Since(began) > patience {
			return lastWrite, fmt.Errorf("the zone is still not right: %w", err)
		}
	}
	return lastWrite, ctx.Err()
}

// confirmLastWrite returns seen if the zone still has this SOA. Otherwise a write has just slipped in before the check.
func (st *stage) confirmLastWrite(soa []string, seen time.Time) time.Time {
	if now, _ := lab.Lookup(st.dnsAddr, "example.com", dns.TypeSOA); !slices.Equal(now, soa) {
		return time.Now()
	}
	return seen
}
