package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// process is a program under measurement.
type process struct {
	*lab.Process
	began time.Time
}

func spawn(ctx context.Context, argv []string, env ...string) (process, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	began := time.Now()
	p, err := lab.Spawn(cmd)
	return process{p, began}, err
}

// finish waits for the process to end with the given status, and returns its wall and CPU time.
func (p process) finish(status int) (wall, cpu time.Duration, err error) {
	defer p.Kill()
	ended := p.Wait(patience)
	wall = time.Since(p.began)
	if !ended || p.State().ExitCode() != status {
		return 0, 0, fmt.Errorf("it did not end with status %d:\n%s", status, lab.Tail(p.Output()))
	}
	return wall, p.State().UserTime() + p.State().SystemTime(), nil
}

// awaitRest returns after a second in which the process has done next to nothing.
func (p process) awaitRest() error {
	return lab.Await(func() error {
		before := p.cpu()
		time.Sleep(time.Second)
		if used := p.cpu() - before; used > 50*time.Millisecond {
			return fmt.Errorf("it does not come to rest, and still uses %s of CPU a second", used)
		}
		return nil
	})
}

// field returns the number that follows key in a file of the process under /proc.
func (p process) field(file, key string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID(), file))
	var value float64
	_, rest, _ := strings.Cut(string(text), key)
	_, _ = fmt.Sscan(rest, &value)
	return value
}

func (p process) peakMB() float64 { return p.field("status", "VmHWM:") / 1024 }

// cpu adds up the scheduler's nanoseconds of each thread, which are finer than the usual ticks.
func (p process) cpu() (total time.Duration) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.PID()))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		first, _, _ := strings.Cut(string(text), " ")
		n, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(n)
	}
	return total
}
