package e2e

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

const chartPath = "../../deploy/chart"

// These cases watch every namespace and install CRDs, so they take turns in a cluster of their own.
// Its audit log shows that no Pod was refused anything.
func TestDeployments(t *testing.T) {
	t.Parallel()
	policy, audit := filepath.Join(t.TempDir(), "policy.yaml"), filepath.Join(t.TempDir(), "audit.log")
	require.NoError(t, os.WriteFile(policy, []byte(
		"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, userGroups: ['system:serviceaccounts']}]"), 0o600))
	cluster, err := apiserver.Start(apiserver.Options{Flags: []string{"--audit-policy-file=" + policy, "--audit-log-path=" + audit}})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)

	for _, c := range []struct {
		name string
		run  func(*world)
	}{
		{"Chart", deployChart}, {"Namespaced", deployNamespaced}, {"ServeDNS", deployServeDNS},
		{"EveryOption", deployEveryOption}, {"Manifests", deployManifests},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorldIn(t, cluster, startBIND(t))
			for _, namespace := range []string{"shop", "blog"} {
				w.clusterTool(fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}",
					w.real(namespace)), "kubectl", "create", "--filename=-")
			}
			c.run(w)
			w.clusterTool("", "kubectl", "delete", "ingresses", "--all", "--all-namespaces", "--wait=false")
		})
	}

	log, err := os.ReadFile(audit)
	require.NoError(t, err)
	require.Contains(t, string(log), `"userAgent":"hostmaster`)
	for line := range strings.Lines(string(log)) {
		// While its namespaces have no Ingress, the guard asks whether the cluster has any. It can do without an answer.
		asksForAny := strings.Contains(line, `"requestURI":"/apis/networking.k8s.io/v1/ingresses?limit=1"`)
		if strings.Contains(line, `"userAgent":"hostmaster`) && !asksForAny {
			assert.NotContains(t, line, `"authorization.k8s.io/decision":"forbid"`)
		}
	}
}

// installChart installs the release "dns" in shop, for the world's BIND and with its key in a Secret.
func (w *world) installChart(set ...string) {
	w.Helper()
	args := slices.DeleteFunc(w.backend.Flags(), func(flag string) bool {
		return strings.HasPrefix(flag, "--provider=") || strings.Contains(flag, lab.TSIGSecret)
	})
	values, err := json.Marshal(map[string]any{
		"txtOwnerId": "e2e", "provider": map[string]string{"name": "rfc2136"}, "credentialsSecret": "tsig", "extraArgs": args,
	})
	require.NoError(w, err)
	namespace := "--namespace=" + w.real("shop")
	w.clusterTool("", "kubectl", namespace, "create", "secret", "generic", "tsig", "--from-literal=EXTERNAL_DNS_RFC2136_TSIG_SECRET="+lab.TSIGSecret)
	w.clusterTool(string(values), "helm", "install", "dns", chartPath, namespace, "--values=-", "--set="+strings.Join(set, ","))
	w.awaitRight(w.real("shop"), "dns-hostmaster", "create leases.coordination.k8s.io", w.real("shop"))
}

// may asks whether a ServiceAccount has a right, written as in "update leases.coordination.k8s.io NAME".
func (w *world) may(home, account, right, namespace string) bool {
	w.Helper()
	words := append(strings.Fields(right), "")
	resource, group, _ := strings.Cut(words[1], ".")
	resource, subresource, _ := strings.Cut(resource, "/")
	review, err := w.cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(w.Context(), &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + home + ":" + account,
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: words[0], Group: group, Resource: resource, Subresource: subresource, Name: words[2],
			},
		},
	}, metav1.CreateOptions{})
	require.NoError(w, err)
	return review.Status.Allowed
}

// awaitRight gives the authorizer time to learn of new bindings.
func (w *world) awaitRight(home, account, right, namespace string) {
	w.Helper()
	until(w.T, account+" may "+right, func() bool { return w.may(home, account, right, namespace) })
}

func deployChart(w *world) {
	home := w.real("shop")
	w.installChart("notify.enabled=true")
	w.put(web("blog/posts", "posts.example.com", "192.0.2.10"))
	notify, delivered := w.runNotifyPod(home, "dns-hostmaster-notify", "blog")
	toNotify := "--events-addr=http://" + notify.addr("events") + "/"

	leader := w.runPod(home, "dns-hostmaster", toNotify).ready()
	w.await("posts.example.com A 192.0.2.10")
	standby := w.runPod(home, "dns-hostmaster", toNotify).ready()
	assert.Contains(w, standby.fetch("metrics", "/metrics"), "\nhostmaster_leader 0\n")
	assert.Contains(w, leader.container.Args, "--events-addr=http://dns-hostmaster-notify."+home+".svc:9090/")
	assert.NotContains(w, strings.Join(leader.container.Args, " "), lab.TSIGSecret)

	// A problem needs the right to create Events, and reaches the Alert's Provider through both commands.
	w.plant("taken.example.com 300 A 203.0.113.1")
	w.put(web("blog/posts", "posts.example.com taken.example.com", "192.0.2.11"))
	w.await("posts.example.com A 192.0.2.11", "taken.example.com A 203.0.113.1")
	until(w.T, "the Ingress has an Event", func() bool {
		events, err := w.cluster.Client.EventsV1().Events(w.real("blog")).List(w.Context(), metav1.ListOptions{})
		return err == nil && strings.Contains(events.String(), "taken.example.com")
	})
	delivered("taken.example.com")
	w.callReceiver(notify, "blog", "posts")
	w.checkMonitoring(leader.fetch("metrics", "/metrics"))

	leader.Stop()
	leader.exits(0)
	w.put(web("blog/posts", "posts.example.com", "192.0.2.12"))
	w.await("posts.example.com A 192.0.2.12", "taken.example.com A 203.0.113.1")
	w.checkLeastRights(home)
}

func (w *world) checkLeastRights(home string) {
	config, err := clientcmd.BuildConfigFromFlags("", w.podKubeconfig(home, "dns-hostmaster"))
	require.NoError(w, err)
	_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(home).Get(w.Context(), "tsig", metav1.GetOptions{})
	assert.True(w, apierrors.IsForbidden(err), "run read its own Secret: %v", err)

	for account, rights := range map[string][]string{
		"dns-hostmaster": {
			"get secrets", "list secrets", "watch secrets", "get configmaps", "create pods", "patch ingresses.networking.k8s.io",
			"update leases.coordination.k8s.io dns-hostmaster-notify", "get providers.notification.hostmaster.dev",
		},
		"dns-hostmaster-notify": {
			"update secrets", "create serviceaccounts/token", "delete ingresses.networking.k8s.io",
			"update leases.coordination.k8s.io dns-hostmaster", "patch alerts.notification.hostmaster.dev",
		},
	} {
		for _, right := range rights {
			assert.False(w, w.may(home, account, right, home), "%s may %s", account, right)
		}
	}
	assert.ErrorContains(w, w.admitPod(home, corev1.PodSpec{Containers: []corev1.Container{{Name: "plain", Image: "plain"}}}),
		"restricted", "the namespace admits any Pod")
}

// runNotifyPod also gives the Ingresses of a namespace an Alert and a Receiver, and waits until they are ready.
func (w *world) runNotifyPod(home, deployment, namespace string) (p pod, delivered func(text string)) {
	w.Helper()
	sink := notifylab.NewInbox()
	w.Cleanup(sink.Close)
	w.clusterTool("", "kubectl", "wait", "--for=condition=Established", "--timeout=2m", "customresourcedefinitions", "--all")
	w.clusterTool(fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: hook}
stringData: {address: %q, token: hook-token}
---
apiVersion: notification.hostmaster.dev/v1
kind: Provider
metadata: {name: hook}
spec: {type: generic, secretRef: {name: hook}}
---
apiVersion: notification.hostmaster.dev/v1
kind: Alert
metadata: {name: hook}
spec: {providerRef: {name: hook}, eventSources: [{kind: Ingress, name: "*"}]}
---
apiVersion: notification.hostmaster.dev/v1
kind: Receiver
metadata: {name: hook}
spec: {type: generic, secretRef: {name: hook}, resources: [{kind: Ingress, name: "*", matchLabels: {}}]}
`, sink.URL), "kubectl", "create", "--namespace="+w.real(namespace), "--filename=-")
	w.awaitRight(home, deployment, "create leases.coordination.k8s.io", home)
	p = w.runPod(home, deployment).ready()
	w.clusterTool("", "kubectl", "wait", "--for=condition=Ready", "--timeout=2m", "--namespace="+w.real(namespace),
		"providers/hook", "alerts/hook", "receivers/hook")
	return p, func(text string) {
		_, err := sink.Await(1, text)
		require.NoError(w, err)
	}
}

func (w *world) callReceiver(notify pod, namespace, ingress string) {
	w.Helper()
	namespace = w.real(namespace)
	url := fmt.Sprintf("http://%s/hook/%x", notify.addr("receiver"), sha256.Sum256([]byte("hook-token"+"hook"+namespace)))
	status, err := notifylab.Post(w.Context(), url, "{}")
	require.NoError(w, err)
	require.Less(w, status, 300)
	until(w.T, "the Ingress is annotated", func() bool {
		object, err := w.cluster.Client.NetworkingV1().Ingresses(namespace).Get(w.Context(), ingress, metav1.GetOptions{})
		return err == nil && object.Annotations["reconcile.fluxcd.io/requestedAt"] != ""
	})
}

// checkMonitoring finds each series and state of the alerts and the dashboard among a leader's metrics.
func (w *world) checkMonitoring(metrics string) {
	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		text, err := os.ReadFile(filepath.Join(chartPath, "files", file))
		require.NoError(w, err)
		series := regexp.MustCompile(`(\w+)\{[^}]*?(state="\w+")?\}`).FindAllStringSubmatch(strings.ReplaceAll(string(text), `\"`, `"`), -1)
		require.NotEmpty(w, series)
		for _, match := range series {
			assert.Regexp(w, `(?m)^`+match[1]+`\b.*`+match[2], metrics, file)
		}
	}
}

func deployNamespaced(w *world) {
	home := w.real("shop")
	_, err := notifylab.Install(w.Context(), w.cluster)
	require.NoError(w, err)
	w.installChart(fmt.Sprintf("namespaces={%s,%s}", home, w.real("blog")), "notify.enabled=true", "notify.crds=false")
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), web("blog/posts", "posts.example.com", "192.0.2.11"),
		web("default/other", "other.example.com", "192.0.2.12"))
	notify, delivered := w.runNotifyPod(home, "dns-hostmaster-notify", "shop")
	w.runPod(home, "dns-hostmaster", "--events-addr=http://"+notify.addr("events")).ready()
	w.await("cart.example.com A 192.0.2.10", "posts.example.com A 192.0.2.11")
	delivered("cart.example.com")
	w.callReceiver(notify, "shop", "cart")

	assert.False(w, w.may(home, "dns-hostmaster", "list ingresses.networking.k8s.io", "default"))
	assert.False(w, w.may(home, "dns-hostmaster-notify", "get secrets", w.real("blog")))
}

func deployServeDNS(w *world) {
	home := w.real("shop")
	w.clusterTool("", "helm", "install", "dns", chartPath, "--namespace="+home, "--values=../deploy/testdata/serve-dns.yaml")
	w.awaitRight(home, "dns-hostmaster", "create leases.coordination.k8s.io", home)
	w.put(web("shop/cart", "cart.apps.example.com", "192.0.2.10"))
	for range 2 { // the standby answers too
		awaitAnswer(w.T, w.runPod(home, "dns-hostmaster").ready().addr("dns-udp"), "cart.apps.example.com", "192.0.2.10")
	}
}

func deployEveryOption(w *world) {
	home := w.real("shop")
	w.clusterTool("", "helm", "install", "dns", chartPath, "--namespace="+home, "--values=../deploy/testdata/plugin.yaml",
		"--set=serviceMonitor.enabled=false,prometheusRule.enabled=false,notify.crds=false")
	w.clusterTool(w.clusterTool("", "helm", "get", "manifest", "dns", "--namespace="+home),
		"kubectl", "apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "--filename=-")
	d, err := w.cluster.Client.AppsV1().Deployments(home).Get(w.Context(), "dns-hostmaster", metav1.GetOptions{})
	require.NoError(w, err)
	require.NoError(w, w.admitPod(home, d.Spec.Template.Spec))
	w.awaitRight(home, "dns-hostmaster-notify", "create serviceaccounts/token", "default")
}

func deployManifests(w *world) {
	for _, folder := range []string{"dns", "with-notify"} {
		w.clusterTool("", "kubectl", "apply", "--kustomize=../../deploy/manifests/"+folder)
	}
	// Each flag becomes a variable, in which a repeated flag has one value to a line.
	variables := map[string]string{"EXTERNAL_DNS_TXT_OWNER_ID": "e2e"}
	for _, flag := range w.backend.Flags() {
		name, value, _ := strings.Cut(flag, "=")
		name = "EXTERNAL_DNS" + strings.ToUpper(strings.ReplaceAll(name[1:], "-", "_"))
		variables[name] = strings.TrimSpace(variables[name] + "\n" + cmp.Or(value, "true"))
	}
	meta, core := metav1.ObjectMeta{Name: "hostmaster"}, w.cluster.Client.CoreV1()
	const key = "EXTERNAL_DNS_RFC2136_TSIG_SECRET"
	_, err := core.Secrets("hostmaster").Create(w.Context(),
		&corev1.Secret{ObjectMeta: meta, StringData: map[string]string{key: variables[key]}}, metav1.CreateOptions{})
	require.NoError(w, err)
	delete(variables, key)
	_, err = core.ConfigMaps("hostmaster").Create(w.Context(), &corev1.ConfigMap{ObjectMeta: meta, Data: variables}, metav1.CreateOptions{})
	require.NoError(w, err)

	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	notify, _ := w.runNotifyPod("hostmaster", "hostmaster-notify", "shop")
	w.runPod("hostmaster", "hostmaster", "--events-addr=http://"+notify.addr("events")).ready()
	w.await("cart.example.com A 192.0.2.10")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
}
