package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// figure is an index into figures.
type figure int

const (
	change figure = iota
	changeCPU
	idleCPU
	idleRead
	restart
	firstSync
	firstSyncCPU
	peak
	figureCount
)

// figures has the samples of each figure.
type figures [figureCount][]float64

func (f figure) String() string {
	return [...]string{
		"Change to answer, ms", "CPU per change, ms", "Idle CPU, ms a minute", "Idle reads, kB a minute",
		"Restart, s", "First sync, s", "First sync, CPU s", "Peak memory, MB",
	}[f]
}

func (f *figures) add(which figure, sample float64) { f[which] = append(f[which], sample) }

// contender is one program to measure on a stage.
type contender struct {
	command, env []string
	// changes is how many are timed, and status is the exit status of a single pass.
	changes, status int
}

const (
	unpaced       = "--min-event-sync-interval=0s"
	tunedInterval = "--interval=1s"
	// lowGC is Hostmaster's own setting of the garbage collector.
	lowGC     = "GOGC=20"
	peakLowGC = "Peak memory with ExternalDNS at " + lowGC + ", MB"
)

func (s settings) hostmaster(args ...string) contender {
	return contender{command: append([]string{s.binary}, args...), changes: s.changes}
}

// contenders returns Hostmaster and then, if there is a peer, ExternalDNS.
func (s settings) contenders(hostmasterFlags ...string) []contender {
	all := []contender{s.hostmaster(hostmasterFlags...)}
	if s.peer == "" {
		return all
	}
	peer := contender{command: []string{s.peer, "--events"}, changes: s.peerChanges}
	if s.tuned {
		peer.command = append(peer.command, unpaced, tunedInterval, "--rfc2136-batch-change-size=400")
	}
	return append(all, peer)
}

// every returns the contender with another interval between its checks for drift.
func (c contender) every(interval time.Duration) contender {
	c.command = slices.DeleteFunc(slices.Clone(c.command), func(word string) bool { return word == tunedInterval })
	c.command = append(c.command, "--interval="+interval.String())
	return c
}

func (c contender) withLowGC() contender {
	c.env = []string{lowGC}
	return c
}

func (st *stage) compareOnBIND(ctx context.Context) error {
	return st.compare(ctx, "RFC 2136", st.contenders(), func() error { return st.useBIND(lab.BINDOptions{}) })
}

func (st *stage) compareOnPlugin(ctx context.Context) error {
	return st.compare(ctx, "A webhook plugin", st.contenders(unpaced), st.usePlugin)
}

// compare lets the contenders take turns on the same cluster, each time with a new zone.
func (st *stage) compare(ctx context.Context, provider string, contenders []contender, newZone func() error) error {
	results := make([]figures, len(contenders))
	for round := range max(st.starts, st.rounds) {
		for i, c := range contenders {
			if err := newZone(); err != nil {
				return err
			}
			if err := st.measureStarts(ctx, c, &results[i]); err != nil {
				return err
			}
			if err := st.checkZone(); err != nil {
				return err
			}
			if round >= st.rounds {
				continue
			}
			if err := st.measureChanges(ctx, c, &results[i]); err != nil {
				return err
			}
			if err := st.measureIdle(ctx, c, &results[i]); err != nil {
				return err
			}
		}
	}
	t := st.report.table(fmt.Sprintf("%s, %s objects: Hostmaster / ExternalDNS", provider, count(st.n)))
	for which := range figureCount {
		if results[0][which] != nil {
			t.set(which.String(), st.title, versus(medians(results, which)...))
		}
	}
	if len(contenders) == 1 {
		return nil
	}
	var frugal figures
	if err := st.measureChanges(ctx, contenders[1].withLowGC(), &frugal); err != nil {
		return err
	}
	t.set(peakLowGC, st.title, versus(medians([]figures{results[0], frugal}, peak)...))
	return nil
}

func medians(results []figures, which figure) (values []float64) {
	for _, f := range results {
		values = append(values, median(f[which]))
	}
	return values
}

// measureStarts times a single pass into a new zone, and then another that has nothing to do.
func (st *stage) measureStarts(ctx context.Context, c contender, f *figures) error {
	wall, cpu, err := st.runToEnd(ctx, c, "--once")
	if err != nil {
		return err
	}
	f.add(firstSync, wall.Seconds())
	f.add(firstSyncCPU, cpu.Seconds())
	before, err := st.counts()
	if err != nil {
		return err
	}
	if wall, _, err = st.runToEnd(ctx, c, "--once"); err != nil {
		return err
	}
	f.add(restart, wall.Seconds())
	after, err := st.counts()
	if err == nil && after.Updates != before.Updates {
		return errors.New(c.command[0] + " wrote to the zone after a restart")
	}
	return err
}

// counts returns what BIND was asked, and nothing for a plugin.
func (st *stage) counts() (lab.Counts, error) {
	if st.bind == nil {
		return lab.Counts{}, nil
	}
	return st.bind.Counts()
}

// measureChanges times single changes, and takes the peak memory after them.
func (st *stage) measureChanges(ctx context.Context, c contender, f *figures) error {
	return st.running(ctx, c, func(p process) error {
		before := p.cpu()
		for range c.changes {
			pauseAtRandom()
			took, err := st.move(ctx, rand.N(len(st.fleet)))
			if err != nil {
				return err
			}
			f.add(change, milliseconds(took))
		}
		time.Sleep(time.Second) // Work that follows the last answer counts too.
		f.add(changeCPU, milliseconds(p.cpu()-before)/float64(c.changes))
		f.add(peak, p.peakMB())
		return nil
	})
}

// pauseAtRandom keeps changes out of step with a controller's timers.
func pauseAtRandom() { time.Sleep(rand.N(time.Second)) }

// measureIdle takes the cost of checking for drift every ten seconds.
func (st *stage) measureIdle(ctx context.Context, c contender, f *figures) error {
	if st.idle == 0 {
		return nil
	}
	return st.running(ctx, c.every(10*time.Second), func(p process) error {
		cpu, read := p.cpu(), p.field("io", "rchar:")
		time.Sleep(st.idle)
		f.add(idleCPU, milliseconds(p.cpu()-cpu)/st.idle.Minutes())
		f.add(idleRead, (p.field("io", "rchar:")-read)/1000/st.idle.Minutes())
		return nil
	})
}
