package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// shape is a cluster and zones of an unusual kind.
type shape struct {
	name  string
	fleet []apiserver.Ingress
	bind  lab.BINDOptions
	flags []string
	trial trial
}

func manyHosts(i int) apiserver.Ingress {
	hosts := make([]string, 50)
	for j := range hosts {
		hosts[j] = fmt.Sprintf("host-%d-%d.example.com", i, j)
	}
	return typical(i, hosts...)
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
		{name: fmt.Sprintf("%d Ingresses on one host", n), fleet: fleetOf(n, func(i int) apiserver.Ingress {
			in := typical(i, "shared.example.com")
			in.ID = fmt.Sprint("shop/path-", i)
			return in
		})},
		{
			name: fmt.Sprintf("%d Ingresses in %d zones", n, len(zones)), bind: lab.BINDOptions{Zones: zones},
			fleet: fleetOf(n, func(i int) apiserver.Ingress { return typical(i, fmt.Sprintf("site-%d.%s", i, zones[i%len(zones)])) }),
		},
		{name: fmt.Sprintf("%d Ingresses, %d foreign records", n/10, len(foreign)), fleet: typicalFleet(n / 10), bind: lab.BINDOptions{Records: foreign}},
		{
			name: fmt.Sprintf("%d Ingresses with a template", n), fleet: typicalFleet(n),
			flags: []string{"--combine-fqdn-annotation", `--fqdn-template={{.Name}}.{{replace "group" "g" .Namespace}}.example.com`},
		},
		{
			name: fmt.Sprintf("%d Ingresses, encrypted ownership", n), fleet: typicalFleet(n),
			flags: []string{"--txt-encrypt-enabled", "--txt-encrypt-aes-key=" + strings.Repeat("k", 32)},
		},
		{name: fmt.Sprintf("%d Ingresses, 1%% refused", n), trial: trial{status: 1}, fleet: fleetOf(n, func(i int) apiserver.Ingress {
			in := typical(i)
			if i%100 == 0 { // BIND takes no address at a name with an underscore
				in.Annotations["external-dns.kubernetes.io/hostname"] = fmt.Sprintf("site-%x_refused.example.com", i)
			}
			return in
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
	sh.trial.command = append([]string{st.binary}, sh.flags...)
	f, err := st.measure(ctx, sh.trial)
	if err == nil {
		row(sh.name, number(f[firstSync]), number(f[firstSyncCPU]), number(f[restart]), number(f[change]), number(f[changeCPU]), number(f[peak]))
	}
	return err
}
