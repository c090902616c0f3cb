package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// soak keeps replacing Ingresses with new ones and moving others, and samples the memory.
func (s settings) soak(ctx context.Context) error {
	const pause, samples = 100 * time.Millisecond, 6
	return s.onStage(ctx, typicalFleet(s.n), func(st *stage) error {
		if err := st.useBIND(lab.BINDOptions{}); err != nil {
			return err
		}
		return st.running(ctx, trial{command: []string{s.binary}}, func(p process) error {
			header("Minute", "Ingresses replaced", "Resident memory, MB", "Of that, not pages of the binary")
			began, next := time.Now(), s.n
			for sample := 1; sample <= samples; sample++ {
				for ; time.Since(began) < s.length*time.Duration(sample)/samples; next++ {
					time.Sleep(pause)
					i := rand.N(s.n)
					old := st.fleet[i]
					st.fleet[i] = typical(next)
					if err := errors.Join(st.api.Delete(ctx, old.ID), st.api.Put(ctx, st.fleet[i])); err != nil {
						return err
					}
					if _, err := st.move(ctx, rand.N(s.n)); err != nil {
						return err
					}
				}
				row(number(time.Since(began).Minutes()), strconv.Itoa(next-s.n),
					number(p.field("status", "VmRSS:")/1024), number(p.field("status", "RssAnon:")/1024))
			}
			return nil
		})
	})
}
