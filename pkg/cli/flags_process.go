package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/leader"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/logging"
)

// logFlags set up the log. The format has two flags, since ExternalDNS and Flux each have their own.
type logFlags struct{ level, format, encoding string }

// bind takes the default format, "text" or "json".
func (f *logFlags) bind(s *section, format string) {
	s.Flag("log-level", "The lowest level to log: trace, debug, info, warning or error.").Default("info").PlaceHolder("LEVEL").
		EnumVar(&f.level, "trace", "debug", "info", "warn", "warning", "error", "fatal", "panic")
	s.Flag("log-format", "The format of the log.").Default(format).EnumVar(&f.format, "text", "json")
	s.Flag("log-encoding", "Another name for --log-format, in which console is text.").EnumVar(&f.encoding, "console", "json")
}

// logger builds the process's logger and routes client-go's messages to it.
func (f *logFlags) logger(p *process) (*logrus.Logger, error) {
	asJSON := cmp.Or(f.encoding, f.format) == "json"
	if p.flags.Given("log-format") && asJSON != (f.format == "json") {
		return nil, fmt.Errorf("--log-format=%s and --log-encoding=%s disagree; give one of them", f.format, f.encoding)
	}
	level, err := logrus.ParseLevel(f.level)
	if err != nil {
		return nil, fmt.Errorf("--log-level: %w", err)
	}
	p.log = logging.New(p.Stderr, level, asJSON)
	logging.RouteKlog(p.log)
	return p.log, nil
}

func isJSON(log *logrus.Logger) bool {
	_, ok := log.Formatter.(*logrus.JSONFormatter)
	return ok
}

// kubeFlags find the cluster.
type kubeFlags struct {
	options kube.Options
	// oldTimeout is --request-timeout.
	oldTimeout time.Duration
}

func (f *kubeFlags) bind(s *section) {
	s.Flag("kubeconfig", "The cluster's kubeconfig. Without it: $KUBECONFIG, ~/.kube/config, or the Pod's service account.").
		PlaceHolder("FILE").StringVar(&f.options.Kubeconfig)
	s.Flag("context", "A context of the kubeconfig, in place of its current one.").PlaceHolder("NAME").StringVar(&f.options.Context)
	s.Flag("server", "The API server's address, in place of the kubeconfig's.").PlaceHolder("URL").StringVar(&f.options.Server)
	s.Flag("kube-api-qps", "Requests a second to the API server.").Default("50").Float32Var(&f.options.QPS)
	s.Flag("kube-api-burst", "Requests that may go out at once, above --kube-api-qps.").Default("300").IntVar(&f.options.Burst)
	s.Flag("kube-api-request-timeout", "The timeout of each request to the API server, other than a watch.").
		Default("30s").DurationVar(&f.options.Timeout)
	s.Flag("request-timeout", "The former name of --kube-api-request-timeout.").DurationVar(&f.oldTimeout)
}

// load reads the kubeconfig. It sends no request.
func (f *kubeFlags) load(p *process) (*kube.Cluster, error) {
	if f.options.QPS <= 0 || f.options.Burst <= 0 {
		return nil, errors.New("--kube-api-qps and --kube-api-burst must be above zero")
	}
	if p.flags.Given("request-timeout") && !p.flags.Given("kube-api-request-timeout") {
		f.options.Timeout = f.oldTimeout
	}
	f.options.UserAgent = p.userAgent()
	return kube.Load(f.options)
}

// leaderFlags set up failover between replicas.
type leaderFlags struct {
	enabled bool
	options leader.Options
}

func (f *leaderFlags) bind(s *section) {
	s.Flag("enable-leader-election", "Let one replica work while the others stand by. Needs get, create and update on Leases.").
		BoolVar(&f.enabled)
	s.Flag("leader-election-id", "The name of the Lease. Of the replicas that share it, one leads.").
		PlaceHolder("NAME").StringVar(&f.options.Name)
	s.Flag("leader-election-namespace", "The namespace of the Lease, if not the one that the process runs in.").
		PlaceHolder("NAME").StringVar(&f.options.Namespace)
	s.Flag("leader-election-lease-duration", "How long a standby waits for a leader that has stopped renewing the Lease.").
		Default("35s").DurationVar(&f.options.LeaseDuration)
	s.Flag("leader-election-renew-deadline", "How long a leader that cannot renew the Lease goes on working.").
		Default("30s").DurationVar(&f.options.RenewDeadline)
	s.Flag("leader-election-retry-period", "The time between attempts to take or renew the Lease.").
		Default("5s").DurationVar(&f.options.RetryPeriod)
	s.Flag("leader-election-release-on-cancel", "Hand the Lease over at shutdown, so that a standby need not wait.").
		Default("true").BoolVar(&f.options.ReleaseOnCancel)
}

// elector returns nil if there is to be no election.
func (f *leaderFlags) elector(cluster *kube.Cluster, defaultName string, log logrus.FieldLogger) (*leader.Elector, error) {
	if !f.enabled {
		return nil, nil
	}
	options := f.options
	options.Name = cmp.Or(options.Name, defaultName)
	options.Namespace = cmp.Or(options.Namespace, cluster.Namespace)
	if len(validation.IsDNS1123Subdomain(options.Name)) > 0 {
		return nil, fmt.Errorf("--leader-election-id: %q is not a valid name for a Lease; use lower-case letters, digits, dots and hyphens", options.Name)
	}
	elector, err := leader.New(cluster.Config, options, log)
	if err != nil {
		return nil, fmt.Errorf("--leader-election-*: %w", err)
	}
	return elector, nil
}

// lead runs work beside the election, if there is one. The Lease is kept until work has returned, so
// that no successor starts while a write of ours is in flight.
func lead(ctx context.Context, elector *leader.Elector, work func(context.Context) error) error {
	if elector == nil {
		return work(ctx)
	}
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	defer resign()
	ctx, stopWork := context.WithCancel(ctx)
	electionErr := make(chan error)
	go func() {
		err := elector.Run(election)
		stopWork()
		electionErr <- err
	}()
	err := work(ctx)
	resign()
	return cmp.Or(<-electionErr, err)
}
