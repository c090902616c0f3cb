package main

import (
	"context"
	"fmt"
	"time"
)

// sharedHost adds Ingresses with one and the same host to a running controller, and removes them.
// In one namespace they pool their addresses. In many, all but those of one namespace lose the name.
func (s settings) sharedHost(ctx context.Context) error {
	small, large := s.n*3/100, s.n*3/10
	header("CPU to add and remove Ingresses with one host, ms", count(small), count(large), "Ratio")
	return s.onStage(ctx, typicalFleet(ingresses, 1), func(st *stage) error {
		for _, namespaces := range []int{1, namespaceCount} {
			few, err := st.medianOfRounds(ctx, small, namespaces)
			if err != nil {
				return err
			}
			many, err := st.medianOfRounds(ctx, large, namespaces)
			if err != nil {
				return err
			}
			title := "In one namespace"
			if namespaces > 1 {
				title = fmt.Sprintf("In %d namespaces", namespaces)
			}
			row(title, number(few), number(many), number(many/few))
		}
		return nil
	})
}

// medianOfRounds returns the median of what addAndRemove measures, in milliseconds.
func (st *stage) medianOfRounds(ctx context.Context, n, namespaces int) (float64, error) {
	var samples []float64
	for range st.rounds {
		cpu, err := st.addAndRemove(ctx, n, namespaces)
		if err != nil {
			return 0, err
		}
		samples = append(samples, milliseconds(cpu))
	}
	return median(samples), nil
}

// addAndRemove returns the CPU time of a new controller, from the first of n Ingresses until their host is gone.
func (st *stage) addAndRemove(ctx context.Context, n, namespaces int) (cpu time.Duration, err error) {
	const host = "shared.example.com"
	sharing := fleetOf(n, func(i int) app {
		a := typical(ingresses, len(st.fleet)+i, host)
		a.namespace = namespaceName(i % namespaces)
		return a
	})
	if err := st.fillZone(ctx, st.hostmaster()); err != nil {
		return 0, err
	}
	err = st.running(ctx, st.hostmaster(), func(p process) error {
		before := p.cpu()
		if err := each(sharing, func(a app) error { return st.create(ctx, a.objects()...) }); err != nil {
			return err
		}
		if err := st.awaitAnswer(ctx, host, func(addresses []string) bool { return len(addresses) > 0 }); err != nil {
			return err
		}
		if err := each(sharing, func(a app) error { return st.delete(ctx, a.objects()...) }); err != nil {
			return err
		}
		_, err := st.awaitZone(ctx)
		cpu = p.cpu() - before
		return err
	})
	return cpu, err
}
