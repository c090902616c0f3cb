package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// refusedAddress is the address of the names that are refused.
const refusedAddress = "203.0.113.66"

// refused times the changes of one tenant from the moment when another asks for many names that the provider refuses.
func (s settings) refused(ctx context.Context) error {
	header("Case", "Changes", "Median, ms", "99th percentile, ms", "Slowest, ms", "Listings a minute", "Writes a minute")
	if err := s.onStage(ctx, typicalFleet(ingresses, 100), func(st *stage) error { return st.refusedByBIND(ctx) }); err != nil {
		return err
	}
	return s.onStage(ctx, typicalFleet(ingresses, 100), func(st *stage) error { return st.refusedByPlugin(ctx) })
}

// askForRefusedNames adds Ingresses with n names in all. BIND takes no address at a name with an underscore.
func (st *stage) askForRefusedNames(ctx context.Context, n int) error {
	const perIngress = 100
	return each(fleetOf(n/perIngress, func(i int) app {
		var hosts []string
		for j := range perIngress {
			hosts = append(hosts, fmt.Sprintf("refused_%d-%d.example.com", i, j))
		}
		a := typical(ingresses, len(st.fleet)+i).with("hostname", strings.Join(hosts, ","))
		a.namespace, a.hosts, a.address = "tenant", nil, refusedAddress
		return a
	}), func(a app) error { return st.create(ctx, a.objects()...) })
}

// timeChanges makes a change at each interval for a minute, and returns the cells that describe their times.
func timeChanges(interval time.Duration, change func(i int) (time.Duration, error)) ([]string, error) {
	var times []float64
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(interval) {
		took, err := change(len(times))
		if err != nil {
			return nil, err
		}
		times = append(times, milliseconds(took))
	}
	slices.Sort(times)
	n := len(times)
	return []string{fmt.Sprint(n), number(times[n/2]), number(times[n*99/100]), number(times[n-1])}, nil
}

func (st *stage) refusedByBIND(ctx context.Context) error {
	if err := st.useBIND(lab.BINDOptions{}); err != nil {
		return err
	}
	return st.running(ctx, st.hostmaster(), func(process) error {
		if err := st.askForRefusedNames(ctx, 5000); err != nil {
			return err
		}
		cells, err := timeChanges(100*time.Millisecond, func(i int) (time.Duration, error) { return st.move(ctx, i%len(st.fleet)) })
		if err == nil {
			row(slices.Concat([]string{"5,000 names that BIND refuses"}, cells, []string{"", ""})...)
		}
		return err
	})
}

func (st *stage) refusedByPlugin(ctx context.Context) error {
	zone := &plugin.Plugin{}
	refusals := make(chan struct{}, 10000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/records" && bytes.Contains(body, []byte(refusedAddress)) {
			refusals <- struct{}{}
			http.Error(w, "refused", http.StatusInternalServerError)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		zone.ServeHTTP(w, r)
	}))
	defer server.Close()
	st.providerFlags = []string{"--provider=webhook", "--webhook-provider-url=" + server.URL}
	p, err := st.start(ctx, st.hostmaster())
	if err != nil {
		return err
	}
	defer p.Kill()
	if _, err := st.moveOnPlugin(ctx, zone, 0); err != nil {
		return err
	}

	began := time.Now()
	listingsBefore, writesBefore := zone.Counts()
	if err := st.askForRefusedNames(ctx, 300); err != nil {
		return err
	}
	cells, err := timeChanges(3*time.Second, func(i int) (time.Duration, error) { return st.moveOnPlugin(ctx, zone, i) })
	if err != nil {
		return err
	}
	listings, writes := zone.Counts()
	perMinute := func(n int) string { return number(float64(n) / time.Since(began).Minutes()) }
	calls := []string{perMinute(listings - listingsBefore), perMinute(writes - writesBefore + len(refusals))}
	row(slices.Concat([]string{"300 names that a plugin refuses"}, cells, calls)...)
	return nil
}

// moveOnPlugin is [stage.move] for a plugin that answers no DNS queries.
func (st *stage) moveOnPlugin(ctx context.Context, zone *plugin.Plugin, i int) (time.Duration, error) {
	began, err := st.readdress(ctx, i)
	if err != nil {
		return 0, err
	}
	hasAddress := func(e plugin.Endpoint) bool { return slices.Contains(e.Targets, st.fleet[i].address) }
	for !slices.ContainsFunc(zone.Records(), hasAddress) {
		if ctx.Err() != nil || time.Since(began) > patience {
			return 0, fmt.Errorf("%s never got its address", st.fleet[i].lastHost())
		}
		time.Sleep(5 * time.Millisecond)
	}
	return time.Since(began), nil
}
