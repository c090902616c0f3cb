package azuredns

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// Record is one record, with the fields of its type.
type Record struct {
	IPv4       string `json:"ipv4Address,omitempty"`
	IPv6       string `json:"ipv6Address,omitempty"`
	CNAME      string `json:"cname,omitempty"`
	NS         string `json:"nsdname,omitempty"`
	PTR        string `json:"ptrdname,omitempty"`
	Preference *int   `json:"preference,omitempty"`
	Exchange   string `json:"exchange,omitempty"`
	Priority   *int   `json:"priority,omitempty"`
	Weight     *int   `json:"weight,omitempty"`
	Port       *int   `json:"port,omitempty"`
	Target     string `json:"target,omitempty"`
	Flags      *int   `json:"flags,omitempty"`
	Tag        string `json:"tag,omitempty"`
	Host       string `json:"host,omitempty"`
	// The API calls both of these "value": a list in a TXT record, and a string in a CAA record.
	Strings  []string `json:"-"`
	CAAValue string   `json:"-"`
}

// plainRecord is a Record without its methods.
type plainRecord Record

type recordJSON struct {
	plainRecord
	Value json.RawMessage `json:"value,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (r Record) MarshalJSON() ([]byte, error) {
	out := recordJSON{plainRecord: plainRecord(r)}
	if r.Tag != "" {
		out.Value, _ = json.Marshal(r.CAAValue)
	} else if r.Strings != nil {
		out.Value, _ = json.Marshal(r.Strings)
	}
	return json.Marshal(out)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Record) UnmarshalJSON(text []byte) error {
	var in recordJSON
	err := json.Unmarshal(text, &in)
	*r = Record(in.plainRecord)
	switch {
	case err != nil || in.Value == nil:
		return err
	case r.Tag != "":
		return json.Unmarshal(in.Value, &r.CAAValue)
	}
	return json.Unmarshal(in.Value, &r.Strings)
}

// Data returns the record's fields in the order of a zone file. The strings of a TXT record are joined, as they are.
func (r Record) Data() string {
	var numbers strings.Builder
	for _, number := range []*int{r.Preference, r.Priority, r.Weight, r.Port, r.Flags} {
		if number != nil {
			fmt.Fprint(&numbers, *number, " ")
		}
	}
	if r.Tag != "" {
		return fmt.Sprintf("%s%s %q", &numbers, r.Tag, r.CAAValue)
	}
	return numbers.String() + r.IPv4 + r.IPv6 + r.CNAME + r.NS + r.PTR + r.Exchange + r.Target + strings.Join(r.Strings, "")
}

var (
	hostName = regexp.MustCompile(`^(\.|([\w-]{1,63}\.)*[\w-]{1,63}\.?)$`)
	caaTag   = regexp.MustCompile(`^[A-Za-z0-9]{1,15}$`)
)

// complete reports whether the record has the fields of its type, each within its range.
func (r Record) complete(recordType string) bool {
	within := func(number *int, most int) bool { return number != nil && *number >= 0 && *number <= most }
	switch recordType {
	case "MX":
		return within(r.Preference, math.MaxUint16) && hostName.MatchString(r.Exchange)
	case "SRV":
		return within(r.Priority, math.MaxUint16) && within(r.Weight, math.MaxUint16) && within(r.Port, math.MaxUint16) &&
			hostName.MatchString(r.Target)
	case "CAA":
		return within(r.Flags, math.MaxUint8) && caaTag.MatchString(r.Tag)
	case "NS":
		return hostName.MatchString(r.NS)
	case "PTR":
		return hostName.MatchString(r.PTR)
	}
	return true
}
