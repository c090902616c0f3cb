package rfc2136

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// update builds one update message. It keeps the first error that it meets.
type update struct {
	message   *dns.Msg
	err       error
	spellings spellings
	// required holds the sets whose values the message states already: BIND takes a repeated set
	// for one with twice the values.
	required map[endpoint.Key]bool
}

// newUpdate returns the message that makes changes if, and only if, the zone is as they expect.
// An update has its prerequisites in the answer section, and its edits in the authority section.
func (z *zone) newUpdate(changes []endpoint.Change) (*dns.Msg, error) {
	if err := checkCNAMEs(changes); err != nil {
		return nil, err
	}
	u := update{message: new(dns.Msg).SetUpdate(z.fqdn()), spellings: z.spellings, required: map[endpoint.Key]bool{}}
	u.message.Compress = true // size counts on it
	for i := range changes {
		u.require(&changes[i])
	}
	for edit := range editsOf(changes) {
		if edit.Old != nil {
			u.addBare(&u.message.Ns, edit.Old.Name, dns.ClassANY, typeCode(edit.Old.Type))
		}
	}
	for edit := range editsOf(changes) {
		if edit.New != nil {
			u.addSet(&u.message.Ns, edit.New, edit.New.TTL)
		}
	}
	return u.message, u.err
}

func (u *update) addSet(section *[]dns.RR, set *endpoint.Record, ttl endpoint.TTL) {
	records, err := recordsOf(set, ttl, u.spellings)
	*section = append(*section, records...)
	u.err = cmp.Or(u.err, err)
}

// addBare adds a record without data, whose class says what is meant.
func (u *update) addBare(section *[]dns.RR, name string, class, recordType uint16) {
	header, err := headerOf(name, class, recordType)
	*section = append(*section, &dns.ANY{Hdr: header})
	u.err = cmp.Or(u.err, err)
}

func (u *update) requireAbsent(name string, recordType uint16) {
	u.addBare(&u.message.Answer, name, dns.ClassNONE, recordType)
}

// require adds the prerequisites of a change.
func (u *update) require(change *endpoint.Change) {
	var present []*endpoint.Record
	for i := range change.Unchanged {
		present = append(present, &change.Unchanged[i])
	}
	for _, edit := range change.Edits {
		if edit.Old != nil {
			present = append(present, edit.Old)
		}
	}
	for _, set := range present {
		if !u.required[set.Key()] {
			u.required[set.Key()] = true
			u.addSet(&u.message.Answer, set, 0)
		}
	}
	for _, name := range change.Vacant {
		u.requireAbsent(name, dns.TypeANY)
	}
	for _, edit := range change.Edits {
		if edit.Old == nil && !slices.Contains(change.Vacant, edit.New.Name) {
			u.requireRoom(edit.New, present)
		}
	}
}

// requireRoom requires that a new set is absent, and whatever would clash with it too, unless that
// is among the sets known to be present. A server drops a CNAME beside other data, or the reverse,
// reports no error, and commits the rest.
func (u *update) requireRoom(set *endpoint.Record, present []*endpoint.Record) {
	u.requireAbsent(set.Name, typeCode(set.Type))
	for _, rival := range rivalsOf(set.Type) {
		if !slices.ContainsFunc(present, func(p *endpoint.Record) bool { return p.Name == set.Name && typeCode(p.Type) == rival }) {
			u.requireAbsent(set.Name, rival)
		}
	}
}

// rivalsOf returns the types that cannot share a name with recordType.
func rivalsOf(recordType string) []uint16 {
	if recordType != endpoint.RecordTypeCNAME {
		return []uint16{dns.TypeCNAME}
	}
	// No prerequisite says "nothing but these sets", so each type in common use is ruled out.
	return []uint16{
		dns.TypeA, dns.TypeAAAA, dns.TypeTXT, dns.TypeMX, dns.TypeNS, dns.TypeSOA, dns.TypeSRV, dns.TypeCAA,
		dns.TypePTR, dns.TypeDNAME, dns.TypeHTTPS, dns.TypeSVCB, dns.TypeNAPTR, dns.TypeSSHFP, dns.TypeTLSA,
		dns.TypeSPF, dns.TypeLOC, dns.TypeHINFO, dns.TypeURI, dns.TypeDHCID,
	}
}

// checkCNAMEs finds a clash among the additions themselves, which no prerequisite can.
func checkCNAMEs(changes []endpoint.Change) error {
	aliases := map[string]bool{}
	for edit := range editsOf(changes) {
		if edit.New != nil && edit.New.Type == endpoint.RecordTypeCNAME {
			aliases[edit.New.Name] = true
		}
	}
	for edit := range editsOf(changes) {
		if set := edit.New; set != nil && set.Type != endpoint.RecordTypeCNAME && aliases[set.Name] {
			return fmt.Errorf("%s cannot have both CNAME and %s records", set.Name, set.Type)
		}
	}
	return nil
}

func editsOf(changes []endpoint.Change) iter.Seq[endpoint.Edit] {
	return func(yield func(endpoint.Edit) bool) {
		for i := range changes {
			for _, edit := range changes[i].Edits {
				if !yield(edit) {
					return
				}
			}
		}
	}
}
