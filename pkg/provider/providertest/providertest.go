// Package providertest checks a provider against the contract of package provider.
//
// [Run] writes to one zone as the controller would, and holds the zone to exactly what it declares:
// the fields of [provider.ZoneInfo] and the optional interfaces that it implements. It keeps to a
// subdomain with a random name, apart from one address at an apex that has none, and removes what
// it wrote. Nothing else may write to the zone meanwhile.
package providertest

import (
	"testing"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Config tells [Run] what a zone cannot declare. Only Open is required.
type Config struct {
	// Open returns a client of the service under test. It is called twice, and the second client
	// plays another writer, so both must reach the same records.
	Open func(t *testing.T) provider.Provider
	// Zone is the ID or the apex of the zone to use. The default is the first zone.
	Zone string
	// Domain is where the records go. The default is the apex, so a zone without one needs it.
	Domain string

	// Refused returns a set at name that the service does not accept. The default is an A record
	// whose value is no address.
	Refused func(name string) endpoint.Record
	// Many is how many names the paging case writes, each with an ownership record. It should
	// exceed both a page of a listing and a batch. The default is 320.
	Many int
	// SetProperties are what a set with an identifier needs besides, such as a weight.
	SetProperties endpoint.ProviderSpecific
	// Samples are further wanted sets to take through a round trip, such as an alias or one with
	// the provider's own properties. Run gives them their names.
	Samples []endpoint.Record
	// Lookup, if set, asks the DNS server for the A or AAAA values at name, to show that what is
	// stored is also served. It returns none if it gets no answer.
	Lookup func(name, recordType string) []string
	// NameServer, if set, is the host and port of the DNS server. It is asked over TCP for each type in
	// [provider.ZoneInfo.RecordTypes], and must answer with exactly the values that were written.
	NameServer string
	// OneTXTValue says that this server answers with only the first value of a TXT set.
	OneTXTValue bool
	// ReverseDomain is where the PTR records go, in a zone that takes them only below in-addr.arpa.
	// The default is Domain.
	ReverseDomain string
	// LocalMX says that the zone takes only MX records whose host is within Domain.
	LocalMX bool
	// NoTXT says that the service stores no TXT records, and so is used without ownership records.
	NoTXT bool
	// Except names the cases that an emulator cannot serve, each with the reason. They are skipped.
	Except map[string]string
}

// Run runs every case that applies to the zone, one after another, as subtests of t.
func Run(t *testing.T, cfg Config) {
	t.Helper()
	s := newSuite(t, cfg)
	_, tracker := s.zone.(provider.Tracker)
	_, watcher := s.zone.(provider.Watcher)
	_, nameReader := s.zone.(provider.NameReader)
	_, typeReader := s.zone.(provider.TypeReader)
	_, normalizer := s.zone.(provider.Normalizer)
	for _, c := range []struct {
		name    string
		applies bool
		run     func(*trial)
	}{
		{"Info", true, checkInfo},
		{"RoundTrip", true, checkRoundTrips},
		{"DefaultTTL", true, checkDefaultTTL},
		{"Wildcard", true, checkWildcard},
		{"LongName", true, checkLongName},
		{"Apex", s.domain == s.info.Name, checkApex},
		{"TXT", !cfg.NoTXT, checkTXT},
		{"RecordTypes", len(s.info.RecordTypes) > 0, checkRecordTypes},
		{"TypeChange", true, checkTypeChange},
		{"Samples", len(cfg.Samples) > 0, checkSamples},
		{"SetIdentifiers", s.info.SetIdentifiers, checkSetIdentifiers},
		{"LooseCNAME", s.info.LooseCNAME, checkLooseCNAME},
		{"OtherWriter", true, checkOtherWriter},
		{"StaleWrite", s.info.Conditional, checkStaleWrites},
		{"StaleOwnership", s.info.Conditional && s.info.Atomic, checkStaleOwnership},
		{"TakenName", s.info.Conditional && s.info.Atomic, checkTakenName},
		{"Refused", true, checkRefused},
		{"Cancelled", true, checkCancelled},
		{"NothingShared", true, checkNothingShared},
		{"Tracker", tracker, checkTracker},
		{"Watcher", watcher, checkWatcher},
		{"NameReader", nameReader, checkNameReader},
		{"TypeReader", typeReader, checkTypeReader},
		{"Normalizer", normalizer, checkNormalizer},
		{"Paging", true, checkPaging},
	} {
		if c.applies {
			t.Run(c.name, func(t *testing.T) {
				if reason, ok := cfg.Except[c.name]; ok {
					t.Skip(reason)
				}
				c.run(s.newTrial(t))
			})
		}
	}
}
