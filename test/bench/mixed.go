package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

const (
	mixedCluster = "mixed"
	// Each Service has usualReplicas, but for the first headless one.
	usualReplicas, manyReplicas = 10, 100
	// unrelatedRate is in updates a second. One in ten is of a Node, and the others are of Pods.
	unrelatedRate = 100
)

// mix has the Services of the mixed cluster whose addresses come from Pods and Nodes.
type mix struct {
	nodes int
	// headless Services have Pods with host names. The first has manyReplicas.
	headless []app
	// Every second one of nodePorts has the traffic policy Local.
	nodePorts []app
	// lasting is how many apps at the start of the fleet are Services that the soak does not replace.
	lasting int
}

func (m mix) replicas(a app) []replica {
	n := usualReplicas
	if a.index == m.headless[0].index {
		n = manyReplicas
	}
	stateful := slices.ContainsFunc(m.headless, func(h app) bool { return h.index == a.index })
	replicas := make([]replica, n)
	for i := range replicas {
		replicas[i] = replica{app: a, ordinal: i, node: (a.index*usualReplicas + i) % m.nodes, stateful: stateful}
	}
	return replicas
}

// backends returns the Pods of a Service, and its EndpointSlice.
func (m mix) backends(a app) (objects []object) {
	replicas := m.replicas(a)
	for _, r := range replicas {
		objects = append(objects, r.object())
	}
	return append(objects, endpointSlice(a, replicas))
}

func isLocal(nodePort app) bool { return nodePort.index%2 == 1 }

func (m mix) wanted() map[string][]string {
	wanted := map[string][]string{}
	for _, a := range m.headless {
		for _, r := range m.replicas(a) {
			wanted[a.lastHost()] = append(wanted[a.lastHost()], r.address())
			wanted[r.name()+"."+a.lastHost()] = []string{r.address()}
		}
	}
	for _, a := range m.nodePorts {
		for node := range m.nodes {
			if !isLocal(a) || slices.ContainsFunc(m.replicas(a), func(r replica) bool { return r.node == node }) {
				wanted[a.lastHost()] = append(wanted[a.lastHost()], nodeAddress(node))
			}
		}
	}
	return wanted
}

// loadMixed fills the cluster. With -n=10000 it has 5,000 Services, of which 50 are headless and 10 of
// the type NodePort, 5,000 HTTPRoutes, 2,000 Ingresses, 50,090 Pods and 500 Nodes.
func (st *stage) loadMixed(ctx context.Context) error {
	backed := *services
	backed.companions = func(a app) []object { return st.mix.backends(a) }
	for _, k := range []*kind{&backed, httpRoutes, ingresses} {
		if err := st.install(ctx, k); err != nil {
			return err
		}
	}
	st.title = "The mixed cluster"

	next := 0
	take := func(k *kind, n int) []app {
		first := next
		next += n
		return fleetOf(n, func(i int) app { return typical(k, first+i) })
	}
	st.mix = mix{nodes: st.n / 20, headless: take(&backed, max(st.n/200, 1)), nodePorts: take(&backed, max(st.n/1000, 2))}
	balanced := take(&backed, st.n/2-next)
	st.mix.lasting = len(balanced) / 2
	if err := each(st.mix.objects(), func(o object) error { return st.create(ctx, o) }); err != nil {
		return err
	}
	return st.load(ctx, slices.Concat(balanced, take(httpRoutes, st.n/2), take(ingresses, st.n/5)))
}

func (m mix) objects() (objects []object) {
	for i := range m.nodes {
		objects = append(objects, nodeObject(nodeName(i), nodeAddress(i)))
	}
	for _, a := range m.headless {
		objects = append(objects, serviceObject(a, corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}))
		objects = append(objects, m.backends(a)...)
	}
	for _, a := range m.nodePorts {
		spec := corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort}
		if isLocal(a) {
			spec.ExternalTrafficPolicy = corev1.ServiceExternalTrafficPolicyLocal
		}
		objects = append(objects, serviceObject(a, spec))
		objects = append(objects, m.backends(a)...)
	}
	return objects
}

// updateUnrelated sends updates that have no bearing on DNS, for the given time: a container has
// restarted, or a Node has sent its heartbeat. It returns how many it sent.
func (st *stage) updateUnrelated(ctx context.Context, services []app, length time.Duration) (int, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(12)
	sent := 0
	for began := time.Now(); time.Since(began) < length && ctx.Err() == nil; sent++ {
		time.Sleep(time.Until(began.Add(time.Duration(sent) * time.Second / unrelatedRate)))
		var o object
		if sent%10 == 0 {
			node := sent / 10 % st.mix.nodes
			o = nodeObject(nodeName(node), nodeAddress(node))
		} else {
			r := st.mix.replicas(services[rand.N(len(services))])[rand.N(usualReplicas)]
			r.restarts = rand.Int32()
			o = r.object()
		}
		group.Go(func() error { return st.writeStatus(ctx, o) })
	}
	return sent, group.Wait()
}

// lastingServices returns those of all types that are never replaced.
func (st *stage) lastingServices() []app {
	return slices.Concat(st.mix.headless, st.mix.nodePorts, st.fleet[:st.mix.lasting])
}

// losePod takes one Pod out of the large headless Service, and returns the time until its name
// answers without that Pod. Then it puts the Pod back.
func (st *stage) losePod(ctx context.Context) (time.Duration, error) {
	all := st.mix.replicas(st.mix.headless[0])
	lost := rand.N(len(all))
	took, err := st.setEndpoints(ctx, slices.Concat(all[:lost], all[lost+1:]))
	if err != nil {
		return 0, err
	}
	_, err = st.setEndpoints(ctx, all)
	return took, err
}

func (st *stage) setEndpoints(ctx context.Context, replicas []replica) (time.Duration, error) {
	service := replicas[0].app
	var addresses []string
	for _, r := range replicas {
		addresses = append(addresses, r.address())
	}
	slices.Sort(addresses)
	slice := endpointSlice(service, replicas)
	began := time.Now()
	if err := st.writeSpec(ctx, slice); err != nil {
		return 0, err
	}
	err := st.awaitAnswer(ctx, service.lastHost(), func(got []string) bool { return slices.Equal(got, addresses) })
	return time.Since(began), err
}

// mixedResult is what one contender did in the mixed cluster.
type mixedResult struct {
	updatesPerSecond, cpuPerMinute float64
	dnsCalls                       int
	losses                         []float64
	peakMB                         float64
}

// measureMixed runs a contender that does not check for drift, so that each DNS call is due to an update.
func (st *stage) measureMixed(ctx context.Context, c contender) (r mixedResult, err error) {
	err = st.running(ctx, c.every(time.Hour), func(p process) error {
		if err := p.awaitRest(); err != nil {
			return err
		}
		before, err := st.counts()
		if err != nil {
			return err
		}
		began, cpu := time.Now(), p.cpu()
		sent, err := st.updateUnrelated(ctx, st.lastingServices(), max(st.idle, time.Second))
		if err != nil {
			return err
		}
		took := time.Since(began)
		r.updatesPerSecond = float64(sent) / took.Seconds()
		r.cpuPerMinute = milliseconds(p.cpu()-cpu) / took.Minutes()
		after, err := st.counts()
		if err != nil {
			return err
		}
		r.dnsCalls = after.Requests - before.Requests

		for range c.changes {
			pauseAtRandom()
			took, err := st.losePod(ctx)
			if err != nil {
				return err
			}
			r.losses = append(r.losses, milliseconds(took))
		}
		r.peakMB = p.peakMB()
		return lab.Await(st.checkZone)
	})
	return r, err
}

func (st *stage) compareMixed(ctx context.Context) error {
	contenders := st.contenders()
	names := []string{"Hostmaster", "ExternalDNS", "ExternalDNS at " + lowGC}
	if len(contenders) > 1 {
		// Without this flag, a change to an EndpointSlice waits for the next --interval.
		contenders[1].command = append(contenders[1].command, "--listen-endpoint-events")
		contenders = append(contenders, contenders[1].withLowGC())
	}
	t := st.report.table(fmt.Sprintf("The mixed cluster, -n %d", st.n))
	var ours mixedResult
	for i, c := range contenders {
		if err := st.fillZone(ctx, c); err != nil {
			return err
		}
		r, err := st.measureMixed(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", names[i], err)
		}
		if i == 0 {
			ours = r
		}
		cell := func(value, ourValue float64) string {
			if i == 0 {
				return number(value)
			}
			return withRatio(value, ourValue)
		}
		t.set(peak.String(), names[i], cell(r.peakMB, ours.peakMB))
		t.set("Unrelated Pod and Node updates a second", names[i], number(r.updatesPerSecond))
		t.set(fmt.Sprintf("DNS calls in %s of them", max(st.idle, time.Second)), names[i], count(r.dnsCalls))
		t.set("CPU meanwhile, ms a minute", names[i], cell(r.cpuPerMinute, ours.cpuPerMinute))
		t.set("A headless Service of 100 Pods loses one: until its name answers, ms", names[i], cell(median(r.losses), median(ours.losses)))
		t.set("The slowest of those, ms", names[i], number(slices.Max(r.losses)))
	}
	if ours.dnsCalls > 0 {
		return errors.New("unrelated updates caused DNS calls")
	}
	return nil
}
