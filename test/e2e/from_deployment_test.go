package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// installation is a world whose settings are in Deployments of the namespace shop.
type installation struct{ *world }

// newInstallation has one Ingress in each namespace, and the TSIG secret in the Secret "dns".
func newInstallation(t *testing.T) installation {
	w := newWorld(t, startBIND(t))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), web("blog/posts", "posts.example.org", "192.0.2.20"))
	_, err := w.cluster.Client.CoreV1().Secrets(w.real("shop")).Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "dns"}, StringData: map[string]string{"RFC2136_TSIG_SECRET": lab.TSIGSecret + "\n"},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	return installation{w}
}

// deploy creates a Deployment, which nothing runs.
func (in installation) deploy(name string, containers ...corev1.Container) {
	in.Helper()
	for i := range containers {
		containers[i].Image = "unused"
	}
	labels := map[string]string{"app": name}
	_, err := in.cluster.Client.AppsV1().Deployments(in.real("shop")).Create(in.Context(), &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: containers}},
		},
	}, metav1.CreateOptions{})
	require.NoError(in, err)
}

// args returns the flags for the world's BIND without its secret, and then more.
func (in installation) args(more ...string) []string {
	return append(withFlags(in.backend.Flags(), "!--rfc2136-tsig-secret"), mapped(more, in.real)...)
}

// ask runs a command with no other settings than a Deployment's and these.
func (in installation) ask(command, deployment string, flags ...string) *process {
	in.Helper()
	flags = withFlags([]string{"--kubeconfig=" + in.cluster.Kubeconfig, "--from-deployment=shop/" + deployment}, flags...)
	return launch(in.T, mapped(slices.Concat(strings.Fields(command), flags), in.real)...)
}

func fromSecret(name string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: "dns"}, Key: "RFC2136_TSIG_SECRET",
	}}}
}

func allOfSecret() []corev1.EnvFromSource {
	return []corev1.EnvFromSource{{Prefix: "EXTERNAL_DNS_", SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "dns"}}}}
}

func TestFromDeploymentResolvesArgumentsAndVariables(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	_, err := in.cluster.Client.CoreV1().ConfigMaps(in.real("shop")).Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "dns"},
		Data:       map[string]string{"EXTERNAL_DNS_TXT_PREFIX": "own.", "EXTERNAL_DNS_TXT_OWNER_ID": "loses", "REGION": "east"},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	absent := true
	in.deploy("external-dns", corev1.Container{Name: "proxy", Args: []string{"--port=1"}}, corev1.Container{
		Name:    "dns",
		Command: []string{"/bin/external-dns", "--source=ingress"},
		Args:    in.args("--txt-owner-id", "$(CLUSTER)-$$(NOT)", "--namespace=$(POD_NAMESPACE)", "--namespace=blog", "--log-format=json", "--metrics-address=$(POD_IP):7979"),
		EnvFrom: append(allOfSecret(),
			corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "dns"}}},
			corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "none"}, Optional: &absent}}),
		Env: []corev1.EnvVar{
			{Name: "CLUSTER", Value: "prod-$(REGION)"},
			{Name: "EXTERNAL_DNS_OUTPUT", Value: "json"},
			{Name: "POD_NAMESPACE", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}}},
			{Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}},
		},
	})
	in.ask("plan", "external-dns").exits(0).says("own.a-cart.example.com", "owner=prod-east-$(NOT)").says("2 to create")
	in.ask("plan", "external-dns", "--txt-owner-id=typed", "--namespace=blog", "EXTERNAL_DNS_TXT_PREFIX=mine.").exits(0).
		says("mine.a-posts.example.org", "owner=typed").says("1 to create")

	in.deploy("hostmaster", corev1.Container{
		Name: "hostmaster", Env: []corev1.EnvVar{fromSecret("KEY")},
		Args: append([]string{"run"}, in.args("--rfc2136-tsig-secret=$(KEY)", "--enable-leader-election", "--watch-all-namespaces=false")...),
	})
	in.ask("plan", "hostmaster").exits(0).says("create cart.example.com").says("1 to create")
	in.ask("explain cart.example.com", "hostmaster").exits(0).says("Verdict: Pending")
	in.ask("plan", "none").exits(1).says("--from-deployment:", `"none" not found`)

	// launch checks that no process prints the secret.
	in.deploy("mistake", corev1.Container{Name: "dns", Env: []corev1.EnvVar{fromSecret("KEY")}, Args: in.args("--domain-filter=$(KEY)")})
	in.ask("plan", "mistake").exits(1).says("--domain-filter", "[secret]")
	in.deploy("script", corev1.Container{Name: "dns", Command: []string{"sh", "-c", "exec external-dns --provider=aws"}})
	in.ask("plan", "script").exits(1).says("runs a script")
}

func TestFromDeploymentOpensNothingThatTheDeploymentNames(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	local := filepath.Join(t.TempDir(), "local")
	require.NoError(t, os.WriteFile(local, []byte("--txt-owner-id=from-a-local-file"), 0o600))
	elsewhere := startRelay(t, in.cluster.Addr)
	deploy := func(name string, env []corev1.EnvVar, args ...string) {
		in.deploy(name, corev1.Container{Name: "dns", EnvFrom: allOfSecret(), Env: env, Args: in.args(append(args, "--namespace=shop")...)})
	}

	deploy("files", []corev1.EnvVar{{Name: "EXTERNAL_DNS_TLS_CA", Value: local}, {Name: "AWS_CONFIG_FILE", Value: local}},
		"--kubeconfig="+local, "--server=https://"+elsewhere.Addr())
	in.ask("plan", "files").exits(0).says("1 to create").says("--tls-ca is left out").says("--server is left out").says("not used", "AWS_CONFIG_FILE")
	assert.Zero(t, elsewhere.Accepted())

	deploy("arguments", nil, "@"+local)
	in.ask("plan", "arguments").exits(1).says("@FILE in the Pod")
	deploy("manifests", nil, "--manifests="+local)
	in.ask("plan", "manifests").exits(1).says("--manifests in its Pod")

	in.deploy("token", corev1.Container{Name: "dns", Args: []string{"--provider=cloudflare"}, Env: []corev1.EnvVar{
		{Name: "CF_API_TOKEN", Value: "file:" + local}, {Name: "CLOUDFLARE_BASE_URL", Value: "http://" + elsewhere.Addr()},
	}})
	in.ask("plan", "token").exits(1).says("CF_API_TOKEN is left out", "names a file")
	assert.Zero(t, elsewhere.Accepted())
}

func TestFromDeploymentWithoutPermissionForSecrets(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	account, err := in.cluster.ServiceAccount(t.Context(), in.real("shop"), "ci", apiserver.ReadIngresses(in.real("shop")),
		apiserver.Right{Namespace: in.real("shop"), Group: "apps", Resource: "deployments", Verbs: []string{"get"}})
	require.NoError(t, err)
	asCI := "--kubeconfig=" + account.Kubeconfig
	ownSecret := "EXTERNAL_DNS_RFC2136_TSIG_SECRET=" + lab.TSIGSecret

	in.deploy("variable", corev1.Container{Name: "dns", Args: in.args("--namespace=shop"), Env: []corev1.EnvVar{fromSecret("EXTERNAL_DNS_RFC2136_TSIG_SECRET")}})
	in.deploy("argument", corev1.Container{Name: "dns", Args: in.args("--namespace=shop", "--rfc2136-tsig-secret=$(KEY)"), Env: []corev1.EnvVar{fromSecret("KEY")}})
	for _, name := range []string{"variable", "argument"} {
		in.ask("plan", name, asCI).exits(1).says("--rfc2136-tsig-secret", "give it yourself", "forbidden")
		in.ask("plan", name, asCI, ownSecret).exits(0).says("1 to create")
	}

	in.deploy("all", corev1.Container{Name: "dns", Args: in.args("--namespace=shop"), EnvFrom: allOfSecret()})
	in.ask("plan", "all", asCI, ownSecret).exits(0).says("settings in envFrom are missing", "forbidden").says("1 to create")
	in.ask("adopt cart.example.com", "all", asCI, ownSecret).exits(1).says("nothing is written")
}
