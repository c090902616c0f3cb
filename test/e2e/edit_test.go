package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// recordLine is a backend's line, in its parts.
type recordLine struct {
	name, recordType, value string
	ttl                     int
}

func parseRecordLine(line string) recordLine {
	parts := strings.SplitN(line, " ", 4)
	ttl, _ := strconv.Atoi(parts[1]) // lines come from tests and backends, which always give one
	return recordLine{name: parts[0], ttl: ttl, recordType: parts[2], value: parts[3]}
}

// String gives a record without a TTL the usual default.
func (l recordLine) String() string {
	return fmt.Sprint(strings.TrimSuffix(l.name, "."), " ", cmp.Or(l.ttl, 300), " ", l.recordType, " ", strings.TrimSuffix(l.value, "."))
}

// editSets carries out [backend.Edit] on a service that stores whole sets. put deletes a set that has no values.
func editSets(b backend, remove, add []string, put func(apex string, set endpoint.Record) error) error {
	lines, err := b.Records()
	if err != nil {
		return err
	}
	lines = append(slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(remove, line) }), add...)
	done := map[endpoint.Key]bool{}
	for _, edited := range slices.Concat(remove, add) {
		at := parseRecordLine(edited)
		set := endpoint.Record{Name: at.name, Type: at.recordType}
		if done[set.Key()] {
			continue
		}
		done[set.Key()] = true
		for _, line := range lines {
			if l := parseRecordLine(line); l.name == set.Name && l.recordType == set.Type {
				set.TTL, set.Values = endpoint.TTL(l.ttl), append(set.Values, l.value)
			}
		}
		if err := put(lab.ZoneOf(set.Name, testZones()), set); err != nil {
			return err
		}
	}
	return nil
}
