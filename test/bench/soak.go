package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

// soak churns the mixed cluster and samples the memory. In the end the whole zone must be right.
func (st *stage) soak(ctx context.Context) error {
	if err := st.fillZone(ctx, st.hostmaster()); err != nil {
		return err
	}
	return st.running(ctx, st.hostmaster(), func(p process) error {
		lasting := st.lastingServices()
		group, churning := errgroup.WithContext(ctx)
		group.Go(func() error {
			_, err := st.updateUnrelated(churning, lasting, st.length)
			return err
		})
		group.Go(func() error { return st.churn(churning, p) })
		if err := group.Wait(); err != nil {
			return err
		}
		_, err := st.awaitZone(ctx)
		return err
	})
}

// churn replaces an app, moves another and has the headless Service lose a Pod, over and over.
func (st *stage) churn(ctx context.Context, p process) error {
	const pause, samples = 100 * time.Millisecond, 6
	t := st.report.table(fmt.Sprintf("Churn in the mixed cluster, -n %d", st.n))
	firstNew := st.fleet[len(st.fleet)-1].index + 1
	began, replaced := time.Now(), 0
	for sample := 1; sample <= samples; sample++ {
		for time.Since(began) < st.length*time.Duration(sample)/samples {
			time.Sleep(pause)
			if err := st.replace(ctx, firstNew+replaced); err != nil {
				return err
			}
			replaced++
			if _, err := st.move(ctx, rand.N(len(st.fleet))); err != nil {
				return err
			}
			if _, err := st.losePod(ctx); err != nil {
				return err
			}
		}
		minute := fmt.Sprintf("Minute %.3g", st.length.Minutes()*float64(sample)/samples)
		t.set("Applications replaced", minute, count(replaced))
		t.set("Resident memory, MB", minute, number(p.field("status", "VmRSS:")/1024))
		t.set("Of that, anonymous memory", minute, number(p.field("status", "RssAnon:")/1024))
	}
	return nil
}

// replace deletes an app at random, and creates a new one of the same kind with the given index.
func (st *stage) replace(ctx context.Context, index int) error {
	a := &st.fleet[st.mix.lasting+rand.N(len(st.fleet)-st.mix.lasting)]
	if err := st.delete(ctx, a.objects()...); err != nil {
		return err
	}
	*a = typical(a.kind, index)
	return st.create(ctx, a.objects()...)
}
