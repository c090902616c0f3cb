package notify_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/notify"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

// All tests share one API server, and one controller that has only the documented permissions.
var (
	cluster    *notifylab.Cluster
	restricted *rest.Config
	leader     *replica
	identities = &issuer{}
)

func TestMain(m *testing.M) {
	must(flag.Set("test.parallel", "8")) // the tests wait more than they compute
	ctx := context.Background()
	server, err := apiserver.Start(apiserver.Options{})
	must(err)
	defer server.Close()
	cluster, err = notifylab.Install(ctx, server)
	must(err)
	configMaps := apiserver.Right{Resource: "configmaps", Verbs: []string{"get", "list", "watch", "patch"}}
	nodes := apiserver.Right{Resource: "nodes", Verbs: configMaps.Verbs}
	account, err := server.ServiceAccount(ctx, "default", "notify", append(notifylab.Permissions(""), configMaps, nodes)...)
	must(err)
	must(os.Setenv("KUBECONFIG", account.Kubeconfig)) // for the example
	restricted = rest.CopyConfig(server.Config)
	restricted.BearerToken = account.Token
	leader, err = startReplica(restricted, notify.Options{
		Concurrent: 4, RateLimitInterval: lab.Patience * 10, Identity: identities, TrustedNamespaces: []string{"platform"},
	})
	must(err)
	m.Run()
	must(leader.stop())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// replica is a controller that runs.
type replica struct {
	*notify.Controller
	events, receiver string
	log              *logtest.Hook
	stop             func() error
}

func startReplica(config *rest.Config, options notify.Options) (*replica, error) {
	log, hook := logtest.NewNullLogger()
	log.SetLevel(logrus.TraceLevel)
	options.Log = log
	controller, err := notify.New(config, options)
	if err != nil {
		return nil, err
	}
	events, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	receiver, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- controller.Run(ctx, events, receiver) }()
	r := &replica{
		Controller: controller, events: "http://" + events.Addr().String(), receiver: "http://" + receiver.Addr().String(), log: hook,
		stop: sync.OnceValue(func() error { cancel(); return <-ended }),
	}
	err = lab.Await(func() error {
		if len(ended) > 0 {
			return nil
		}
		return controller.Ready()
	})
	if len(ended) > 0 {
		err = r.stop()
	}
	return r, err
}

func (r *replica) logged() string {
	var all strings.Builder
	for _, entry := range r.log.AllEntries() {
		fmt.Fprintln(&all, entry.Message, entry.Data)
	}
	return all.String()
}

// standby is a lease that is never won.
type standby struct{}

func (standby) Leading() bool            { return false }
func (standby) Changed() <-chan struct{} { return nil }

// issuer gives a token to each Provider with a service account, but for the one called refused.
type issuer struct{ forgotten sync.Map }

func (*issuer) Token(_ context.Context, p *v1.Provider, audience string) (string, error) {
	switch p.Spec.ServiceAccountName {
	case "":
		return "", nil
	case "refused":
		return "", errors.New("not entitled")
	}
	return p.Spec.ServiceAccountName + " for " + audience, nil
}

func (i *issuer) Forget(p *v1.Provider) { i.forgotten.Store(p.Namespace+"/"+p.Name, true) }

// tenant is one test's namespace and inbox.
type tenant struct {
	*testing.T
	namespace string
	inbox     *notifylab.Inbox
	// replica is where requests go.
	replica *replica
}

func newTenant(t *testing.T) *tenant {
	t.Parallel()
	w := &tenant{T: t, namespace: fmt.Sprintf("t%08x", rand.Uint32()), inbox: notifylab.NewInbox(), replica: leader}
	t.Cleanup(w.inbox.Close)
	return w
}

// useStandby sends later requests to a replica of the tenant's own.
func (w *tenant) useStandby(config *rest.Config, options notify.Options) {
	options.Namespace, options.Lease = w.namespace, standby{}
	var err error
	w.replica, err = startReplica(config, options)
	require.NoError(w, err)
	w.Cleanup(func() { require.NoError(w, w.replica.stop()) })
}

// apply takes objects as "Kind name" and the rest of a YAML map, with INBOX for the inbox's URL.
func (w *tenant) apply(objects ...string) {
	w.Helper()
	for _, object := range objects {
		require.NoError(w, w.try(object))
	}
}

func (w *tenant) try(object string) error {
	parts := strings.SplitN(strings.ReplaceAll(object, "INBOX", w.inbox.URL), " ", 3)
	labels := ""
	if parts[0] == "Secret" {
		labels = ", labels: {reconcile.fluxcd.io/watch: Enabled}"
	}
	return cluster.Apply(w.Context(), w.namespace, fmt.Sprintf("{kind: %s, metadata: {name: %s%s}, %s}", parts[0], parts[1], labels, parts[2]))
}

func (w *tenant) await(id, reason string) notifylab.Status {
	w.Helper()
	status, err := cluster.Await(w.Context(), w.namespace, id, reason)
	require.NoError(w, err)
	return status
}

// alertAll sends every Ingress's events to a generic Provider at the inbox.
func (w *tenant) alertAll() {
	w.Helper()
	w.apply(`Provider out spec: {type: generic, address: "INBOX"}`,
		`Alert all spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*"}]}`)
	w.await("alert/all", v1.ReasonSucceeded)
}

func (w *tenant) post(url, body string, headers ...string) int {
	w.Helper()
	status, err := notifylab.Post(w.Context(), url, body, headers...)
	require.NoError(w, err)
	return status
}

// emit posts an event about an Ingress, and returns the status.
func (w *tenant) emit(name, message string) int {
	w.Helper()
	return w.post(w.replica.events, notifylab.Event(w.namespace+"/"+name, message))
}

func (w *tenant) letters(n int, text string) []notifylab.Letter {
	w.Helper()
	letters, err := w.inbox.Await(n, text)
	require.NoError(w, err)
	return letters
}

func (w *tenant) eventually(what string, holds func() bool) {
	w.Helper()
	require.NoError(w, lab.Await(func() error {
		if !holds() {
			return errors.New("not yet: " + what)
		}
		return nil
	}))
}

// warning waits for a Kubernetes Event with this reason, and returns its message.
func (w *tenant) warning(reason string) (message string) {
	w.Helper()
	w.eventually(reason, func() bool {
		list, err := cluster.Client.CoreV1().Events(w.namespace).List(w.Context(), metav1.ListOptions{FieldSelector: "type=Warning,reason=" + reason})
		require.NoError(w, err)
		for _, e := range list.Items {
			message = e.Message
		}
		return message != ""
	})
	return message
}

// ingress creates one, with a label team unless that is empty.
func (w *tenant) ingress(name, team string) {
	w.Helper()
	in := apiserver.Ingress{ID: w.namespace + "/" + name}
	if team != "" {
		in.Labels = map[string]string{"team": team}
	}
	require.NoError(w, cluster.Put(w.Context(), in))
}
