package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// shape is a cluster and zones of an unusual kind.
type shape struct {
	name  string
	fleet []app
	bind  lab.BINDOptions
	flags []string
	// status is the exit status of a single pass.
	status int
}

func manyHosts(i int) app {
	hosts := make([]string, 50)
	for j := range hosts {
		hosts[j] = fmt.Sprintf("host-%d-%d.example.com", i, j)
	}
	return typical(ingresses, i, hosts...)
}

// shapes returns the unusual cases at a size of about n.
func shapes(n int) []shape {
	var zones, foreign []string
	for i := range max(1, n/2) {
		zones = append(zones, fmt.Sprintf("zone-%d.example", i))
	}
	for i := range 200 * n {
		foreign = append(foreign, fmt.Sprintf("machine-%d.example.com 300 A 10.%d.%d.%d", i, i>>16, i>>8&255, i&255))
	}
	return []shape{
		{name: fmt.Sprintf("%d Ingresses of 50 hosts", n/10), fleet: fleetOf(n/10, manyHosts)},
		{name: fmt.Sprintf("%d Ingresses on one host", n), fleet: fleetOf(n, func(i int) app {
			a := typical(ingresses, i, "shared.example.com")
			a.namespace = "shop"
			return a
		})},
		{
			name: fmt.Sprintf("%d Ingresses in %d zones", n, len(zones)), bind: lab.BINDOptions{Zones: zones},
			fleet: fleetOf(n, func(i int) app { return typical(ingresses, i, fmt.Sprintf("site-%d.%s", i, zones[i%len(zones)])) }),
		},
		{name: fmt.Sprintf("%d Ingresses, %d foreign records", n/10, len(foreign)), fleet: typicalFleet(ingresses, n/10), bind: lab.BINDOptions{Records: foreign}},
		{
			name: fmt.Sprintf("%d Ingresses with a template", n), fleet: typicalFleet(ingresses, n),
			flags: []string{"--combine-fqdn-annotation", `--fqdn-template={{.Name}}.{{replace "group" "g" .Namespace}}.example.com`},
		},
		{
			name: fmt.Sprintf("%d Ingresses, encrypted ownership", n), fleet: typicalFleet(ingresses, n),
			flags: []string{"--txt-encrypt-enabled", "--txt-encrypt-aes-key=" + strings.Repeat("k", 32)},
		},
		{name: fmt.Sprintf("%d Ingresses, 1%% refused", n), status: 1, fleet: fleetOf(n, func(i int) app {
			if i%100 == 0 { // BIND takes no address at a name with an underscore.
				return typical(ingresses, i).with("hostname", fmt.Sprintf("site-%x_refused.example.com", i))
			}
			return typical(ingresses, i)
		})},
	}
}

// wide measures each shape at two sizes, to show anything that grows faster than its job.
func (s settings) wide(ctx context.Context) error {
	header("Case", firstSync.String(), firstSyncCPU.String(), restart.String(), change.String(), changeCPU.String(), peak.String())
	small, large := shapes(s.n/10), shapes(s.n)
	for i := range small {
		for _, sh := range []shape{small[i], large[i]} {
			if !s.only.MatchString(sh.name) {
				continue
			}
			if err := s.onStage(ctx, sh.fleet, func(st *stage) error { return st.measureShape(ctx, sh) }); err != nil {
				return fmt.Errorf("%s: %w", sh.name, err)
			}
		}
	}
	return nil
}

func (st *stage) measureShape(ctx context.Context, sh shape) error {
	if err := st.useBIND(sh.bind); err != nil {
		return err
	}
	c := st.hostmaster(sh.flags...)
	c.status = sh.status
	var f figures
	if err := st.measureStarts(ctx, c, &f); err != nil {
		return err
	}
	if err := st.measureChanges(ctx, c, &f); err != nil {
		return err
	}
	cells := []string{sh.name}
	for _, which := range []figure{firstSync, firstSyncCPU, restart, change, changeCPU, peak} {
		cells = append(cells, number(median(f[which])))
	}
	row(cells...)
	return nil
}
