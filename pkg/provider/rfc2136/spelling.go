package rfc2136

import "github.com/hostmaster-dns/hostmaster/endpoint"

// spellings has the values that the server spells differently from their canonical form, such as
// a host name in capitals. BIND wants them back as they are in a prerequisite. A set's token could
// not keep them, since an IXFR tells of single values.
type spellings map[spelledValue]string

type spelledValue struct {
	name       string
	recordType uint16
	value      string
}

// learn notes how the server spells a record that it holds.
func (s spellings) learn(a answer) {
	key := spelledValue{a.name, a.recordType, a.value}
	if a.spelling == "" {
		delete(s, key)
	} else {
		s[key] = a.spelling
	}
}

// of returns a value of set as it is to be sent.
func (s spellings) of(set *endpoint.Record, value string) string {
	if spelling, found := s[spelledValue{set.Name, typeCode(set.Type), value}]; found {
		return spelling
	}
	return value
}
