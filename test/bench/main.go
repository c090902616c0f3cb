// Command bench measures the hostmaster binary against a real API server and BIND on loopback, and
// prints tables in Markdown. It reads /proc, so it needs Linux, and it needs a quiet machine.
// Run it from the root of the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

type settings struct {
	binary, peer         string
	sources              []string
	n, starts, rounds    int
	changes, peerChanges int
	idle, length         time.Duration
	tuned                bool
	only                 *regexp.Regexp
	report               *report
}

func main() {
	s := settings{sources: []string{ingresses.source}, only: regexp.MustCompile(""), report: &report{}}
	flag.StringVar(&s.binary, "binary", "bin/hostmaster", "the binary to measure")
	flag.StringVar(&s.peer, "peer", "", "an ExternalDNS binary to measure beside it")
	flag.BoolVar(&s.tuned, "tuned", false, "run ExternalDNS with no pause between passes, and with large batches")
	flag.Func("source", "the `clusters`, with commas between them (default ingress): "+strings.Join(clusterNames(), ", "), func(list string) error {
		s.sources = strings.Split(list, ",")
		return nil
	})
	flag.IntVar(&s.n, "n", 10000, "objects in a cluster; all other sizes scale with it")
	flag.IntVar(&s.starts, "starts", 15, "first syncs and restarts to time")
	flag.IntVar(&s.rounds, "rounds", 3, "how often to measure changes, memory and idling, and to run the shared suite")
	flag.IntVar(&s.changes, "changes", 21, "single changes to time")
	flag.IntVar(&s.peerChanges, "peer-changes", 3, "single changes to time with ExternalDNS")
	flag.DurationVar(&s.idle, "idle", 30*time.Second, "how long to watch a controller that has nothing to do")
	flag.DurationVar(&s.length, "length", 30*time.Minute, "how long the soak lasts")
	flag.Func("only", "a `pattern` for the wide cases to run", func(pattern string) (err error) {
		s.only, err = regexp.Compile(pattern)
		return err
	})
	flag.Usage = usage
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: bench [flags] SUITE...\n\nSuites that use the same cluster share it.")
	for _, suite := range suites() {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", suite.name, suite.about)
	}
	fmt.Fprintln(os.Stderr)
	flag.PrintDefaults()
}

func (s settings) run(ctx context.Context, names []string) error {
	if s.n < 100 || min(s.starts, s.rounds, s.changes, s.peerChanges) < 1 {
		return errors.New("-n must be at least 100, and -starts, -rounds, -changes and -peer-changes at least 1")
	}
	chosen, err := chooseSuites(names)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if s.binary, err = copyProgram(s.binary, filepath.Join(folder, "hostmaster")); err != nil {
		return err
	}
	if s.peer != "" {
		if s.peer, err = copyProgram(s.peer, filepath.Join(folder, "external-dns")); err != nil {
			return err
		}
	}
	return s.runSuites(ctx, chosen)
}

// copyProgram returns the path of a copy, which it writes in small pieces. The page cache keeps a file
// that was written in large ones, as by the linker, in large units, and maps those whole. The program
// then seems to use up to 20 MB more than when it is read from disk.
func copyProgram(from, to string) (string, error) {
	content, err := os.ReadFile(from)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o700)
	if err != nil {
		return "", err
	}
	for piece := range slices.Chunk(content, 32<<10) {
		if _, err := file.Write(piece); err != nil {
			return "", errors.Join(err, file.Close())
		}
	}
	return to, file.Close()
}
