package registry

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// A fallback name is _hostmaster-TYPE-HASH.PARENT. Users' zones hold such names, so the form must
// never change.
const (
	fallbackPrefix    = "_hostmaster-"
	fallbackHashBytes = 10
	// maxTypeLength is that of the longest TYPE.
	maxTypeLength = len(endpoint.RecordTypeCNAME)
	// groupLength is how much of its host's end a fallback name has at the least.
	groupLength = 128
)

// FallbackName returns the ownership name that serves where the usual one cannot. It lies below
// host or, if that would be too long or host is a wildcard, below its nearest parent that will do.
func FallbackName(host, recordType string) string {
	sum := sha256.Sum256([]byte(host))
	label := fallbackPrefix + strings.ToLower(recordType) + "-" + hex.EncodeToString(sum[:fallbackHashBytes]) + "."
	parent := strings.TrimPrefix(host, "*.")
	for len(label)+len(parent) > endpoint.MaxNameLength {
		_, parent, _ = strings.Cut(parent, ".")
	}
	return label + parent
}

// FallbackGroup returns a key that a host shares with its fallback names. It is much cheaper than
// [FallbackName], so an index by it saves looking for names that few hosts have.
func FallbackGroup(name string) string {
	if Reserved(name) || strings.HasPrefix(name, "*.") {
		_, name, _ = strings.Cut(name, ".")
	}
	return name[max(0, len(name)-groupLength):]
}

// Reserved reports whether name is kept for fallback names, so that no host may have it.
func Reserved(name string) bool { return strings.HasPrefix(name, fallbackPrefix) }

// fallbackReadings returns the one reading of an ownership record at a reserved name whose value
// names host. It returns none if that name is not one of host's.
func fallbackReadings(name, host string) []Reading {
	word, _, _ := strings.Cut(strings.TrimPrefix(name, fallbackPrefix), "-")
	recordType := strings.ToUpper(word)
	if len(word) > maxTypeLength || FallbackName(host, recordType) != name {
		return nil
	}
	return []Reading{{Host: host, Type: recordType}}
}
