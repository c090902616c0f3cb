package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// patience is the longest that any one thing is waited for.
const patience = 5 * time.Minute

// stage is a cluster full of apps, and somewhere to publish them.
type stage struct {
	settings
	api   *apiserver.Server
	title string
	kinds []*kind
	fleet []app
	// mix is what the mixed cluster has besides its fleet.
	mix mix
	// dnsAddr answers queries, and providerFlags publish there. With a plugin, bind is nil.
	dnsAddr       string
	providerFlags []string
	bind          *lab.BIND
	closeDNS      func()
	moves         int
}

// newStage starts a cluster that has only its Namespaces.
func (s settings) newStage(ctx context.Context) (*stage, error) {
	api, err := apiserver.Start(apiserver.Options{
		Flags: []string{"--service-cluster-ip-range=172.16.0.0/14"},
		Env:   []string{"GOGC=200"}, // It shares its cores with the programs that are measured.
	})
	if err != nil {
		return nil, err
	}
	for i := range namespaceCount {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaceName(i)}}
		if _, err := api.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
			api.Close()
			return nil, err
		}
	}
	return &stage{settings: s, api: api, closeDNS: func() {}}, nil
}

func (st *stage) close() {
	st.closeDNS()
	st.api.Close()
}

// onStage runs work with a new cluster that holds a fleet of Ingresses.
func (s settings) onStage(ctx context.Context, fleet []app, work func(*stage) error) error {
	st, err := s.newStage(ctx)
	if err != nil {
		return err
	}
	defer st.close()
	if err := st.install(ctx, ingresses); err != nil {
		return err
	}
	if err := st.load(ctx, fleet); err != nil {
		return err
	}
	return work(st)
}

// load adds apps to the cluster and to the fleet.
func (st *stage) load(ctx context.Context, apps []app) error {
	progress("%s: loading %s", st.title, count(len(apps)))
	st.fleet = append(st.fleet, apps...)
	return each(apps, func(a app) error { return st.create(ctx, a.objects()...) })
}

// useBIND replaces the DNS server with a new BIND.
func (st *stage) useBIND(o lab.BINDOptions) error {
	st.closeDNS()
	if o.Zones == nil {
		o.Zones = []string{"example.com"}
	}
	o.Options = "max-udp-size 4096; max-records-per-type 0;" // Some names have hundreds of addresses.
	bind, err := lab.StartBIND(o)
	if err != nil {
		return err
	}
	st.bind, st.dnsAddr, st.providerFlags, st.closeDNS = bind, bind.Addr(), bind.Flags(), bind.Close
	return nil
}

// usePlugin replaces the DNS server with a webhook plugin that keeps its records in memory.
func (st *stage) usePlugin() error {
	st.closeDNS()
	addr := lab.Loopback(lab.Port())
	st.bind, st.dnsAddr = nil, lab.Loopback(lab.Port())
	st.providerFlags = []string{"--provider=webhook", "--webhook-provider-url=http://" + addr}
	plugin, err := lab.Spawn(exec.Command(st.binary, "--webhook-server", "--webhook-server-address="+addr, "--metrics-address=0",
		"--provider=inmemory", "--inmemory-zone=example.com", "--domain-filter=example.com", "--serve-dns="+st.dnsAddr, "--log-level=error"))
	if err != nil {
		return err
	}
	st.closeDNS = plugin.Kill
	return lab.Await(lab.Answers("http://" + addr + "/"))
}

// flags make either controller publish the cluster's apps.
func (st *stage) flags() []string {
	flags := []string{"--policy=sync", "--txt-owner-id=bench", "--kubeconfig=" + st.api.Kubeconfig, "--metrics-address=" + lab.Loopback(lab.Port())}
	for _, k := range st.kinds {
		flags = append(flags, "--source="+k.source)
		flags = append(flags, k.flags...)
	}
	return append(flags, st.providerFlags...)
}

// start runs a contender with further arguments, followed by the flags of the stage.
func (st *stage) start(ctx context.Context, c contender, args ...string) (process, error) {
	return spawn(ctx, slices.Concat(c.command, args, st.flags()), c.env...)
}

// runToEnd runs a contender until it exits, and returns its wall and CPU time.
func (st *stage) runToEnd(ctx context.Context, c contender, args ...string) (wall, cpu time.Duration, err error) {
	p, err := st.start(ctx, c, args...)
	if err != nil {
		return 0, 0, err
	}
	return p.finish(c.status)
}

// fillZone starts a new BIND, and has a contender publish everything there.
func (st *stage) fillZone(ctx context.Context, c contender) error {
	if err := st.useBIND(lab.BINDOptions{}); err != nil {
		return err
	}
	if _, _, err := st.runToEnd(ctx, c, "--once"); err != nil {
		return err
	}
	return st.checkZone()
}

// running calls work with a controller that has started, carried one change and come to rest.
func (st *stage) running(ctx context.Context, c contender, work func(process) error) error {
	p, err := st.start(ctx, c)
	if err != nil {
		return err
	}
	defer p.Kill()
	if p.Wait(time.Second) {
		return errors.New("it ended at once:\n" + lab.Tail(p.Output()))
	}
	if _, err = st.move(ctx, 0); err == nil {
		time.Sleep(3 * time.Second)
		err = work(p)
	}
	if err == nil && p.State() != nil {
		err = errors.New("it has ended")
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, lab.Tail(p.Output()))
	}
	return nil
}

// nextAddress returns one that no app has had lately.
func (st *stage) nextAddress() string {
	st.moves++
	return fmt.Sprintf("198.18.%d.%d", st.moves/256%256, st.moves%256)
}

// move gives the app at index i a new address, and returns the time until DNS answers with it.
func (st *stage) move(ctx context.Context, i int) (time.Duration, error) {
	began, err := st.readdress(ctx, i)
	if err != nil {
		return 0, err
	}
	err = st.await(ctx, st.fleet[i].lastHost(), st.fleet[i].address)
	return time.Since(began), err
}

// readdress gives the app at index i a new address, and returns when the request for that was sent.
// A route moves to the next Gateway, and has its address from the request that accepts it there.
func (st *stage) readdress(ctx context.Context, i int) (sent time.Time, err error) {
	a := &st.fleet[i]
	if !a.kind.addressInSpec && !a.kind.addressInStatus {
		return sent, fmt.Errorf("only the suites commands and hold work with -source=%s", a.kind.source)
	}
	if a.kind.viaGateway {
		at := slices.IndexFunc(fleetOf(balancerCount, edge), func(g app) bool { return g.address == a.address })
		a.address = balancerAddress(at + 1)
	} else {
		a.address = st.nextAddress()
	}
	o := a.kind.object(*a)
	if a.kind.addressInSpec {
		sent = time.Now()
		err = st.writeSpec(ctx, o)
	}
	if a.kind.addressInStatus && err == nil {
		sent = time.Now()
		err = st.writeStatus(ctx, o)
	}
	return sent, err
}
