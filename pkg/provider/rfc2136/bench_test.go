//go:build unix

package rfc2136_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// All times include BIND's share. The figure cpu-ms/op is that of this process alone.

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkOneChange(b *testing.B) {
	zone := open(b, configFor(startBIND(b, lab.BINDOptions{}).Addr()))
	created := create("www")
	require.NoError(b, apply(b, zone, created))
	old := created.Edits[0].New
	b.ReportAllocs()
	for i := 2; b.Loop(); i++ {
		moved := change(endpoint.Edit{Old: old, New: set("www", "A", fmt.Sprint("192.0.2.", i%256))})
		moved.Unchanged = []endpoint.Record{*created.Edits[1].New}
		require.NoError(b, apply(b, zone, moved))
		old = moved.Edits[0].New
	}
}

func BenchmarkCreate10000Names(b *testing.B) {
	var cpu time.Duration
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		zone := open(b, configFor(startBIND(b, lab.BINDOptions{}).Addr()))
		all := batches(zone, 10_000)
		b.StartTimer()
		before := cpuTime(b)
		for _, batch := range all {
			require.NoError(b, apply(b, zone, batch...))
		}
		cpu += cpuTime(b) - before
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func BenchmarkList200000Records(b *testing.B) {
	zone := open(b, configFor(startBIND(b, lab.BINDOptions{Records: manyRecords(100_000)}).Addr()))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, listError(b, zone))
	}
}
