// Command bench measures the hostmaster binary against a real API server and BIND on loopback, and
// prints tables in Markdown. It reads /proc, so it needs Linux, and it needs a quiet machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"time"
)

type settings struct {
	binary, peer string
	n, changes   int
	idle, length time.Duration
	only         *regexp.Regexp
}

func main() {
	var s settings
	flag.StringVar(&s.binary, "binary", "bin/hostmaster", "the binary to measure")
	flag.StringVar(&s.peer, "peer", "", "an ExternalDNS binary to measure beside it")
	flag.IntVar(&s.n, "n", 10000, "Ingresses; the wide cases run at this size and at a tenth of it")
	flag.IntVar(&s.changes, "changes", 11, "single changes to time")
	flag.DurationVar(&s.idle, "idle", 30*time.Second, "how long to watch it with nothing to do")
	flag.DurationVar(&s.length, "length", 30*time.Minute, "how long the soak lasts")
	only := flag.String("only", "", "a pattern for the wide cases, or the contenders, to run")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] rfc2136|webhook|refused|wide|tools|soak|notify...")
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := s.run(ctx, *only, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s settings) run(ctx context.Context, only string, names []string) (err error) {
	if s.only, err = regexp.Compile(only); err != nil {
		return err
	}
	suites := map[string]func(context.Context) error{
		"rfc2136": func(ctx context.Context) error { return s.compare(ctx, false) },
		"webhook": func(ctx context.Context) error { return s.compare(ctx, true) },
		"refused": s.refused,
		"wide":    s.wide, "tools": s.tools, "soak": s.soak, "notify": s.notify,
	}
	if len(names) == 0 {
		names = []string{"rfc2136"}
	}
	for _, name := range names {
		if suites[name] == nil {
			flag.Usage()
			return errors.New("there is no suite " + name)
		}
		fmt.Printf("\n%s, -n %d\n\n", name, s.n)
		if err := suites[name](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func header(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// number gives about three significant digits.
func number(value float64) string {
	switch {
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
