package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/identity"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/probes"
	"github.com/hostmaster-dns/hostmaster/pkg/notify"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// notifyCommand is the notification controller. Its flags have Flux's spelling and defaults.
type notifyCommand struct {
	options  notify.Options
	kube     kubeFlags
	leader   leaderFlags
	log      logFlags
	identity identityFlags

	eventsAddr, receiverAddr, healthAddr, metricsAddr string

	allNamespaces bool
	trusted       []string
	gates         []string
}

func (c *notifyCommand) bind(f *flagSet) {
	s := f.Section("Events and webhooks")
	s.Flag("events-addr", "Where to listen for events.").Default(":9090").PlaceHolder("HOST:PORT").StringVar(&c.eventsAddr)
	s.Flag("receiverAddr", "Where to listen for webhooks.").Default(":9292").PlaceHolder("HOST:PORT").StringVar(&c.receiverAddr)
	s.Flag("rate-limit-interval", "How long the same event, or the same signed webhook, is dropped as a repeat. 0s drops none.").
		Default("5m").DurationVar(&c.options.RateLimitInterval)

	s = f.Section("Resources")
	s.Flag("watch-all-namespaces", "Serve the Alerts, Providers and Receivers of every namespace, and not only those of $RUNTIME_NAMESPACE.").
		Default("true").BoolVar(&c.allNamespaces)
	s.Flag("trusted-namespace", "A namespace whose Alerts and Receivers may reach the whole cluster; * trusts all. "+
		"Without it, the namespace that notify runs in.").PlaceHolder("NAME").StringsVar(&c.trusted)
	s.Flag("no-cross-namespace-refs", "Trust no namespace, so that every Alert and Receiver keeps to its own.").
		BoolVar(&c.options.NoCrossNamespaceRefs)
	s.Flag("concurrent", "How many resources of each kind are checked at a time.").Default("4").IntVar(&c.options.Concurrent)
	s.Flag("feature-gates", "Switches, separated by commas. CacheSecretsAndConfigMaps=true keeps all Secrets in memory. "+
		"DisableConfigWatchers=true stops the watch on Secrets labelled reconcile.fluxcd.io/watch=Enabled.").
		PlaceHolder("NAME=BOOL").StringsVar(&c.gates)

	c.identity.bind(f.Section("SPIFFE and workload identity"))
	c.kube.bind(f.Section(sectionCluster))
	c.leader.bind(f.Section(sectionFailover))
	s = f.Section(sectionObserve)
	c.log.bind(s, "json")
	s.Flag("health-addr", "Where to serve /healthz and /readyz. 0 turns it off.").Default(":9440").PlaceHolder("HOST:PORT").StringVar(&c.healthAddr)
	s.Flag("metrics-addr", "Where to serve /metrics. 0 turns it off.").Default(":8080").PlaceHolder("HOST:PORT").StringVar(&c.metricsAddr)
}

func (c *notifyCommand) run(ctx context.Context, p *process) error {
	if err := c.check(p); err != nil {
		return err
	}
	log, err := c.log.logger(p)
	if err != nil {
		return err
	}
	if err := c.identity.secure(ctx, p, &c.options); err != nil || ctx.Err() != nil {
		return err
	}
	cluster, err := c.kube.load(p)
	if err != nil {
		return err
	}
	if len(c.options.TrustedNamespaces) == 0 {
		c.options.TrustedNamespaces = []string{cluster.Namespace}
	}
	// This must follow secure, which makes the Broker.
	c.options.Identity, err = identity.New(cluster.Config, c.identity.options)
	if err != nil {
		return err
	}
	// The name differs from that of Flux's Lease, so that both can run in one namespace.
	elector, err := c.leader.elector(cluster, "hostmaster-notify", log)
	if err != nil {
		return err
	}
	if elector != nil {
		c.options.Lease = elector
	}
	metrics := prometheus.NewRegistry()
	addProcessMetrics(metrics)
	c.options.Log = log
	c.options.Metrics = metrics
	controller, err := notify.New(cluster.Config, c.options)
	if err != nil {
		return err
	}
	return lead(ctx, elector, func(ctx context.Context) error { return c.serve(ctx, p, controller, metrics) })
}

func (c *notifyCommand) serve(ctx context.Context, p *process, controller *notify.Controller, metrics prometheus.Gatherer) error {
	events, err := net.Listen("tcp", c.eventsAddr)
	if err != nil {
		return fmt.Errorf("--events-addr: %w", err)
	}
	defer events.Close()
	receiver, err := net.Listen("tcp", c.receiverAddr)
	if err != nil {
		return fmt.Errorf("--receiverAddr: %w", err)
	}
	p.log.WithFields(logrus.Fields{"version": p.Version, "events": events.Addr().String(), "receiver": receiver.Addr().String()}).Info("Starting")

	group, ctx := errgroup.WithContext(ctx)
	probing, stopProbes := context.WithCancel(context.WithoutCancel(ctx)) // they answer while the queues drain
	group.Go(func() error {
		defer stopProbes()
		return controller.Run(ctx, events, receiver)
	})
	group.Go(func() error {
		return probes.Serve(probing, probes.Options{
			HealthAddrs: []string{c.healthAddr}, MetricsAddrs: []string{c.metricsAddr}, Ready: controller.Ready, Metrics: metrics,
		})
	})
	return group.Wait()
}

// check completes the options from the flags that need reading.
func (c *notifyCommand) check(p *process) error {
	for _, flag := range []struct {
		name, addr string
		optional   bool
	}{
		{"events-addr", c.eventsAddr, false}, {"receiverAddr", c.receiverAddr, false},
		{"health-addr", c.healthAddr, true}, {"metrics-addr", c.metricsAddr, true},
	} {
		if err := checkListenAddress("--"+flag.name, flag.addr, flag.optional); err != nil {
			return err
		}
	}
	if c.options.Concurrent < 1 {
		return errors.New("--concurrent must be at least 1")
	}
	if !c.allNamespaces {
		c.options.Namespace = strings.TrimSpace(p.Getenv("RUNTIME_NAMESPACE"))
		if c.options.Namespace == "" {
			return errors.New("--watch-all-namespaces=false needs the namespace in the variable RUNTIME_NAMESPACE")
		}
	}
	return errors.Join(c.setTrusted(), c.setGates(), c.identity.check())
}

func (c *notifyCommand) setTrusted() error {
	for _, namespace := range endpoint.SplitList(c.trusted...) {
		if namespace != v1.AnyNamespace && len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("--trusted-namespace: %q is neither the name of a namespace nor *", namespace)
		}
		c.options.TrustedNamespaces = append(c.options.TrustedNamespaces, namespace)
	}
	return nil
}

func (c *notifyCommand) setGates() error {
	gates := map[string]*bool{
		"CacheSecretsAndConfigMaps": &c.options.CacheSecrets,
		"DisableConfigWatchers":     &c.options.DisableSecretWatch,
	}
	for pair := range strings.SplitSeq(strings.Join(c.gates, ","), ",") {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		switch {
		case strings.TrimSpace(pair) == "":
		case gates[name] == nil:
			return fmt.Errorf("--feature-gates: %q is not a gate; there are CacheSecretsAndConfigMaps and DisableConfigWatchers", name)
		case err != nil:
			return fmt.Errorf("--feature-gates: write %s=true or %[1]s=false", name)
		default:
			*gates[name] = on
		}
	}
	return nil
}
