package e2e

import (
	"crypto/tls"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/fake/spiffeapi"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

// spiffeSocket returns the variable for a process that is to have the ID of path.
func spiffeSocket(t *testing.T, domain *spiffeapi.Authority, path string) (string, *spiffeapi.Workload) {
	api := spiffeapi.StartWorkload(t, domain.SVID(path), domain)
	return "SPIFFE_ENDPOINT_SOCKET=" + api.Address, api
}

// spiffeGet returns the status of a GET on a new connection, over TLS if there is a config, or 0
// if there was no answer. Both servers refuse the method once they have let the client in.
func spiffeGet(url string, config *tls.Config) int {
	if config != nil {
		url = strings.Replace(url, "http:", "https:", 1)
	}
	client := http.Client{Timeout: lab.Patience, Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestSPIFFEProtectsEachServerOnItsOwn(t *testing.T) {
	w := onNotify(t)
	domain := spiffeapi.NewAuthority(t, "own.test")
	socket, _ := spiffeSocket(t, domain, "/notify")
	const admitted = http.StatusMethodNotAllowed
	as := func(path string) *tls.Config { return domain.ClientTLS(domain.SVID(path)) }
	notifiers, receivers := "--authorized-notifier-spiffe-id=spiffe://self/dns/", "--authorized-receiver-spiffe-id=spiffe://own.test/gateway"

	n := w.startNotify(socket, notifiers)
	assert.Equal(t, admitted, spiffeGet(n.events, as("/dns/east")))
	assert.Zero(t, spiffeGet(n.events, as("/dns")))
	assert.Zero(t, spiffeGet(n.events, domain.ClientTLS(nil)))
	assert.NotEqual(t, admitted, spiffeGet(n.events, nil))
	assert.Equal(t, admitted, spiffeGet(n.receiver, nil))

	n = w.startNotify(socket, receivers)
	assert.Equal(t, admitted, spiffeGet(n.receiver, as("/gateway")))
	assert.NotEqual(t, admitted, spiffeGet(n.receiver, nil))
	assert.Equal(t, admitted, spiffeGet(n.events, nil))

	n = w.startNotify(socket, notifiers, receivers)
	assert.Zero(t, spiffeGet(n.events, as("/gateway")))
	assert.Zero(t, spiffeGet(n.receiver, as("/dns/east")))
}

func TestSPIFFEMistakesStopTheStart(t *testing.T) {
	w := onNotify(t)
	const good = "--authorized-notifier-spiffe-id=spiffe://self"
	for named, flags := range map[string][]string{
		"spiffe://Own/a":                    {"--authorized-notifier-spiffe-id=spiffe://Own/a"},
		"--authorized-receiver-spiffe-id":   {"--authorized-receiver-spiffe-id="},
		"SPIFFE_ENDPOINT_SOCKET is not set": {good},
		"absent.sock":                       {good, "SPIFFE_ENDPOINT_SOCKET=unix://" + t.TempDir() + "/absent.sock"},
		"--spiffe-broker-id":                {"--spiffe-broker-endpoint=127.0.0.1:1"},
		"--spiffe-broker-endpoint":          {"--spiffe-broker-id=spiffe://self"},
		"--default-service-account":         {"--default-service-account=a/b"},
		"--token-cache-max-size":            {"--token-cache-max-size=-1"},
		"--token-cache-max-duration":        {"--token-cache-max-duration=-1s"},
	} {
		w.launchNotify(flags...).exits(1).says(named)
	}
	const inMemory, server = "--provider=inmemory", "--authorized-event-server-spiffe-id=spiffe://self"
	w.run(inMemory, "--inmemory-zone=example.com", server).exits(1).says("--events-addr")
	w.run(inMemory, "--inmemory-zone=example.com", server, "--events-addr=http://127.0.0.1:1").exits(1).says("SPIFFE_ENDPOINT_SOCKET")
}

func TestSPIFFEEventsWaitForTheWorkloadAPIAndDNSDoesNot(t *testing.T) {
	base, _ := onBIND(t)
	w := withNotify(base)
	w.alertOn("shop")
	domain := spiffeapi.NewAuthority(t, "own.test")
	notifySocket, _ := spiffeSocket(t, domain, "/notify")
	n := w.startNotify(notifySocket, "--authorized-notifier-spiffe-id=spiffe://self/dns")
	w.reason("alert/all", v1.ReasonSucceeded)
	socket, api := spiffeSocket(t, domain, "/dns")
	w.use(socket, "--events-addr="+n.events, "--authorized-event-server-spiffe-id=spiffe://self/notify")

	w.put(web("shop/first", "first.example.com", "192.0.2.1"))
	p := w.start("--authorized-event-server-spiffe-id=spiffe://self/someone-else").says("spiffe://own.test/notify is not authorized")
	p.Kill()

	api.Stop()
	w.put(web("shop/second", "second.example.com", "192.0.2.2"))
	w.start().says("no valid X.509-SVID")
	w.await("first.example.com A 192.0.2.1", "second.example.com A 192.0.2.2")
	assert.Empty(t, w.inbox.Letters(""))
	api.Start()
	w.letter("second.example.com")
}

// identified declares a generic Provider NAME at /NAME of the inbox, with an Alert for the Ingress NAME.
func (w *notifyWorld) identified(name, spec string) (address string) {
	address = w.inbox.URL + "/" + name
	w.declare("Provider", "shop/"+name, `spec: {type: generic, address: %q, %s}`, address, spec)
	w.declare("Alert", "shop/"+name, `spec: {providerRef: {name: %s}, eventSources: [{kind: Ingress, name: %[1]s}]}`, name)
	return address
}

// bearerOf sends an event through the Provider NAME, and returns the token that came with it.
func (w *notifyWorld) bearerOf(n *notifier, name, message string) string {
	w.reason("alert/"+name, v1.ReasonSucceeded)
	require.Equal(w, http.StatusAccepted, w.emit(n, "shop/"+name, message))
	letters, err := w.inbox.Await(1, message)
	require.NoError(w, err)
	token, ok := strings.CutPrefix(letters[0].Header.Get("Authorization"), "Bearer ")
	require.True(w, ok, "no bearer token")
	assert.Zero(w, n.count(token), "the token is in the log")
	return token
}

func (w *notifyWorld) serviceAccount(name, issuer string) {
	meta := metav1.ObjectMeta{Name: name, Annotations: map[string]string{"credential.auth.fluxcd.io/provider": issuer}}
	_, err := w.cluster.Client.CoreV1().ServiceAccounts(w.real("shop")).Create(w.Context(), &corev1.ServiceAccount{ObjectMeta: meta}, metav1.CreateOptions{})
	require.NoError(w, err)
}

func TestWorkloadIdentityFromTheAPIServer(t *testing.T) {
	w := onNotify(t)
	w.serviceAccount("named", "")
	w.serviceAccount("fallback", "")
	addresses := map[string]string{"named": w.identified("named", "serviceAccountName: named"), "fallback": w.identified("fallback", "")}
	n := w.startNotify("--default-service-account=fallback", w.account("notify", slices.Concat(notifylab.Permissions(w.real("shop")), []apiserver.Right{
		{Namespace: w.real("shop"), Resource: "serviceaccounts", Verbs: []string{"get"}},
		{Namespace: w.real("shop"), Resource: "serviceaccounts/token", Verbs: []string{"create"}},
	})...))

	for name := range addresses {
		token := w.bearerOf(n, name, "one for "+name)
		assert.Equal(t, token, w.bearerOf(n, name, "two for "+name), "it was not cached")
		for other, audience := range addresses {
			review, err := w.cluster.Client.AuthenticationV1().TokenReviews().Create(t.Context(), &authenticationv1.TokenReview{
				Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{audience}},
			}, metav1.CreateOptions{})
			require.NoError(t, err)
			assert.Equal(t, other == name, shortNames(review.Status.User.Username) == "system:serviceaccount:shop:"+name)
		}
	}
}

func TestTokenCacheFlags(t *testing.T) {
	w := onNotify(t)
	w.serviceAccount("sender", "")
	w.identified("hook", "serviceAccountName: sender")
	for _, flag := range []string{"--token-cache-max-size=0", "--token-cache-max-duration=1ns"} {
		n := w.startNotify(flag)
		assert.NotEqual(t, w.bearerOf(n, "hook", "one under "+flag), w.bearerOf(n, "hook", "two under "+flag), flag)
		n.Stop()
	}
}

func TestWorkloadIdentityFromTheBroker(t *testing.T) {
	w := onNotify(t)
	domain := spiffeapi.NewAuthority(t, "own.test")
	socket, _ := spiffeSocket(t, domain, "/notify")
	broker := domain.StartBroker("/spire/agent/node", "/notify")
	w.serviceAccount("sender", "spiffe")
	address := w.identified("hook", "serviceAccountName: sender")
	provider, err := w.resources.Dynamic.Resource(v1.GroupVersion().WithResource("providers")).
		Namespace(w.real("shop")).Get(t.Context(), "hook", metav1.GetOptions{})
	require.NoError(t, err)
	object := "providers." + v1.Group + "/" + w.real("shop/hook")
	broker.Know(object, string(provider.GetUID()), false)

	n := w.startNotify(socket, "--spiffe-broker-endpoint="+broker.Target, "--spiffe-broker-id=spiffe://self/spire/agent/")
	assert.Contains(t, w.reason("provider/hook", v1.ReasonIdentityUnavailable).Ready.Message, "PermissionDenied")
	calls := broker.Calls.Load()
	w.emit(n, "shop/hook", "while refused")
	require.Eventually(t, func() bool { return broker.Calls.Load() >= calls+2 }, lab.Patience, lab.Patience/1000)
	assert.Empty(t, w.inbox.Letters(""))

	broker.Know(object, string(provider.GetUID()), true)
	w.reason("provider/hook", v1.ReasonSucceeded)
	id, err := domain.Validate(w.bearerOf(n, "hook", "once entitled"), address)
	require.NoError(t, err)
	assert.Equal(t, "spiffe://own.test/shop/hook", shortNames(id))
}
