package azure

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

const maxTXTString = 255

// encode returns the set that stores edit.New.
func (z *zone) encode(edit endpoint.Edit, extra kept) (*armdns.RecordSetProperties, error) {
	record := edit.New
	p := &armdns.RecordSetProperties{TTL: new(int64(record.TTL)), Metadata: extra.Metadata}
	if z.tags {
		p.Metadata = metadataOf(record.Properties)
	}
	switch {
	case !slices.Contains(z.recordTypes, record.Type):
		return nil, errors.New(z.name + " has no records of this type")
	case record.Type == endpoint.RecordTypeCNAME && len(record.Values) != 1:
		return nil, errors.New("a CNAME has one value")
	}
	for _, value := range record.Values {
		var err error
		if record.Type == endpoint.RecordTypeTXT {
			err = addText(p, edit, value, extra)
		} else {
			err = addValue(p, record.Type, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

func addValue(p *armdns.RecordSetProperties, recordType, value string) error {
	switch recordType {
	case endpoint.RecordTypeA:
		p.ARecords = append(p.ARecords, &armdns.ARecord{IPv4Address: &value})
	case endpoint.RecordTypeAAAA:
		p.AaaaRecords = append(p.AaaaRecords, &armdns.AaaaRecord{IPv6Address: &value})
	case endpoint.RecordTypeCNAME:
		p.CnameRecord = &armdns.CnameRecord{Cname: &value}
	case endpoint.RecordTypeNS:
		p.NsRecords = append(p.NsRecords, &armdns.NsRecord{Nsdname: &value})
	case endpoint.RecordTypePTR:
		p.PtrRecords = append(p.PtrRecords, &armdns.PtrRecord{Ptrdname: &value})
	default:
		return addFields(p, recordType, value)
	}
	return nil
}

// addFields adds a value of a type that has several fields.
func addFields(p *armdns.RecordSetProperties, recordType, value string) error {
	rr, err := rdata.ToRR(recordType, value)
	switch rr := rr.(type) {
	case *dns.MX:
		p.MxRecords = append(p.MxRecords, &armdns.MxRecord{Preference: new(int32(rr.Preference)), Exchange: new(stored.Host(rr.Mx))})
	case *dns.SRV:
		p.SrvRecords = append(p.SrvRecords, &armdns.SrvRecord{
			Priority: new(int32(rr.Priority)), Weight: new(int32(rr.Weight)), Port: new(int32(rr.Port)), Target: new(stored.Host(rr.Target)),
		})
	case *dns.CAA:
		p.CaaRecords = append(p.CaaRecords, &armdns.CaaRecord{Flags: new(int32(rr.Flag)), Tag: &rr.Tag, Value: &rr.Value})
	}
	return err
}

// addText adds a TXT value. One that was read keeps the strings that it had.
func addText(p *armdns.RecordSetProperties, edit endpoint.Edit, value string, extra kept) error {
	text, err := stored.Text(edit, value)
	if err != nil {
		return err
	}
	parts := split(text)
	if i := slices.IndexFunc(extra.Strings, func(read []string) bool { return strings.Join(read, "") == text }); i >= 0 {
		parts = extra.Strings[i]
	}
	p.TxtRecords = append(p.TxtRecords, &armdns.TxtRecord{Value: mapped(parts, func(part string) *string { return &part })})
	return nil
}

// split cuts text, which is valid UTF-8, into the strings of one TXT record. It cuts no character in
// two, since JSON could not carry the halves.
func split(text string) (parts []string) {
	for len(text) > maxTXTString {
		end := maxTXTString
		for !utf8.RuneStart(text[end]) {
			end--
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}
	return append(parts, text)
}
