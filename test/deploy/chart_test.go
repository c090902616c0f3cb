// Package deploy_test checks what the chart renders. Package e2e installs it and runs what it installed.
package deploy_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

const (
	chart   = "../../deploy/chart"
	minimal = "--set=txtOwnerId=one,provider.name=aws"
)

var update = flag.Bool("update", false, "rewrite deploy/manifests and the chart's CRDs")

// helm returns standard output or, if helm fails, all that it printed.
func helm(t *testing.T, args ...string) (string, error) {
	t.Helper()
	path, err := lab.Find("helm")
	require.NoError(t, err)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "KUBECONFIG="+filepath.Join(t.TempDir(), "none")), &stderr
	output, err := cmd.Output()
	if err != nil {
		return string(output) + stderr.String(), err
	}
	return string(output), nil
}

// render returns the documents of a release, without comments and trailing space.
func render(t *testing.T, release string, args ...string) (documents []string) {
	t.Helper()
	output, err := helm(t, append([]string{"template", release, chart, "--kube-version=1.34.0"}, args...)...)
	require.NoError(t, err, output)
	output = regexp.MustCompile(`(?m)^# Source: .*\n| +$`).ReplaceAllString(output, "")
	for _, document := range strings.Split("\n"+output, "\n---\n")[1:] {
		documents = append(documents, strings.TrimSpace(document)+"\n")
	}
	return documents
}

func ofKind[T any](t *testing.T, kind string, documents []string) (objects []T) {
	t.Helper()
	for _, document := range documents {
		var meta metav1.TypeMeta
		require.NoError(t, yaml.Unmarshal([]byte(document), &meta))
		if kind == "" || meta.Kind == kind {
			var object T
			require.NoError(t, yaml.Unmarshal([]byte(document), &object))
			objects = append(objects, object)
		}
	}
	return objects
}

func pod(t *testing.T, release string, args ...string) corev1.PodSpec {
	t.Helper()
	return ofKind[appsv1.Deployment](t, "Deployment", render(t, release, args...))[0].Spec.Template.Spec
}

func TestLint(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, values := range append(files, "../../deploy/manifests/values.yaml") {
		output, err := helm(t, "lint", "--strict", chart, "--values="+values)
		assert.NoError(t, err, "%s\n%s", values, output)
	}
}

func current(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got), `run "make manifests"`)
}

func TestManifestsAreCurrent(t *testing.T) {
	// Helm reads nothing outside a chart, and complains of a link.
	crds, err := filepath.Glob("../../deploy/crds/*.yaml")
	require.NoError(t, err)
	for _, path := range crds {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		current(t, filepath.Join(chart, "files/crds", filepath.Base(path)),
			"# Code generated from deploy/crds by \"make manifests\". DO NOT EDIT.\n"+string(text))
	}

	const header = "# Code generated from deploy/chart by \"make manifests\". DO NOT EDIT.\n" +
		"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: hostmaster\n  labels:\n    pod-security.kubernetes.io/enforce: restricted\n"
	values := []string{"--namespace=hostmaster", "--values=../../deploy/manifests/values.yaml"}
	for folder, set := range map[string]string{"dns": "--set=notify.enabled=false", "with-notify": "--set=notify.enabled=true"} {
		documents := render(t, "hostmaster", append(values, set)...)
		slices.Sort(documents) // versions of Helm differ in their order
		current(t, filepath.Join("../../deploy/manifests", folder, "hostmaster.yaml"), strings.Join(append([]string{header}, documents...), "---\n"))
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]string{
		"txtOwnerId=":                           "txtOwnerId is required",
		"txtOwnerId= ,policy=sync":              "txtOwnerId is required",
		"provider.name=":                        "provider.name is required",
		"txtOwnerID=two":                        "txtOwnerID",
		"sources={skipper-routegroup}":          "skipper-routegroup is not built in",
		"sources={unstructured}":                "unstructuredResources",
		"unstructuredResources={configmaps.v1}": "the source unstructured",
		"sources={unstructured},unstructuredResources={things.example.com}": "unstructuredResources",
		"sources={node},namespaced=true":                                    "rbac.allowClusterRole",
		"policy=synch":                                                      "policy",
		"notify.replicas=3":                                                 "replicas",
		"serveDNS.enabled=true":                                             "provider.name=inmemory",
		"provider.webhook.image.repository=x":                               "provider.name=webhook",
		"serviceAccount.create=false":                                       "serviceAccount.name",
		"extraArgs.pdns-api-key=hunter2":                                    "EXTERNAL_DNS_PDNS_API_KEY",
		"extraArgs.txt-encrypt-aes-key=hunter2":                             "EXTERNAL_DNS_TXT_ENCRYPT_AES_KEY",
		"extraArgs[0]=--rfc2136-tsig-secret=hunter2":                        "EXTERNAL_DNS_RFC2136_TSIG_SECRET",
		"extraArgs[0]=--rfc2136-kerberos-password,extraArgs[1]=hunter2":     "EXTERNAL_DNS_RFC2136_KERBEROS_PASSWORD",
	} {
		output, err := helm(t, "template", chart, "--kube-version=1.34.0", minimal, "--set="+set)
		assert.Error(t, err, set)
		assert.Contains(t, output, want)
		assert.NotContains(t, output, "hunter2")
	}
}

func TestValuesBecomeArguments(t *testing.T) {
	t.Parallel()
	spec := pod(t, "dns", "--values=testdata/plugin.yaml")
	assert.Equal(t, []string{
		"run", "--provider=webhook", "--txt-owner-id=east: #1", "--enable-leader-election", "--leader-election-id=dns-hostmaster",
		"--domain-filter=example.com", "--domain-filter=example.org", "--events-addr=http://dns-hostmaster-notify.default.svc:9090/",
		"--label-filter=tier in (web, api)", "--source=ingress", "--txt-prefix=%{record_type}-owner.",
		"--dry-run", "--no-events", "--fqdn-template={{.Name}}.example.com", "--fqdn-template={{.Name}}.example.org",
		"--kube-api-burst=10000000", "--prefer-alias",
	}, spec.Containers[0].Args)

	require.Len(t, spec.Containers, 2)
	for i, secret := range []string{"ours", "the-plugins"} {
		require.Len(t, spec.Containers[i].EnvFrom, 1)
		assert.Equal(t, secret, spec.Containers[i].EnvFrom[0].SecretRef.Name)
		assert.True(t, *spec.Containers[i].SecurityContext.ReadOnlyRootFilesystem)
	}
	assert.Equal(t, "files", spec.Volumes[0].Secret.SecretName)
	assert.Empty(t, spec.Containers[1].VolumeMounts, "the plugin does not get our files")
}

func TestDomainOwnersBecomeArguments(t *testing.T) {
	t.Parallel()
	spec := pod(t, "dns", minimal, `--set-json=domainOwners={"shop.example.com": ["shop", "shop-staging"], "example.com": "platform"}`)
	assert.Subset(t, spec.Containers[0].Args, []string{"--domain-owner=example.com=platform", "--domain-owner=shop.example.com=shop,shop-staging"})

	output, err := helm(t, "template", chart, "--kube-version=1.34.0", minimal, `--set-json=domainOwners={"example.com": []}`)
	require.Error(t, err, "a domain without owners")
	assert.Contains(t, output, "domainOwners")
}

func TestTrustedNamespacesBecomeArguments(t *testing.T) {
	t.Parallel()
	documents := render(t, "dns", minimal, "--set=notify.enabled=true,notify.trustedNamespaces={ops,*},notify.noCrossNamespaceRefs=true")
	args := ofKind[appsv1.Deployment](t, "Deployment", documents)[1].Spec.Template.Spec.Containers[0].Args
	assert.Subset(t, args, []string{"notify", "--trusted-namespace=ops", "--trusted-namespace=*", "--no-cross-namespace-refs"})
}

func TestReleasesShareNothing(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 52)
	seen := map[string]bool{}
	for _, release := range [][2]string{{"a", "one"}, {"b", "one"}, {"a", "two"}, {long + "a", "one"}, {long + "b", "one"}} {
		documents := render(t, release[0], "--namespace="+release[1], minimal, "--set=notify.enabled=true,notify.crds=false")
		var names []string
		for _, object := range ofKind[metav1.PartialObjectMetadata](t, "", documents) {
			names = append(names, object.Kind+" "+object.Namespace+" "+object.Name)
			assert.True(t, object.Kind != "Service" || len(object.Name) <= 63, object.Name)
		}
		for _, lease := range regexp.MustCompile(`--leader-election-id=\S+`).FindAllString(strings.Join(documents, ""), -1) {
			names = append(names, release[1]+" "+lease)
		}
		for _, name := range names {
			assert.False(t, seen[name], name)
			seen[name] = true
		}
	}
}

func TestServicesReachPortsThatExist(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]int{"plugin": 5, "serve-dns": 3} {
		documents := render(t, "dns", "--values=testdata/"+values+".yaml")
		reached := 0
		for _, service := range ofKind[corev1.Service](t, "Service", documents) {
			for _, deployment := range ofKind[appsv1.Deployment](t, "Deployment", documents) {
				if !assert.ObjectsAreEqual(service.Spec.Selector, deployment.Spec.Selector.MatchLabels) {
					continue
				}
				var ports []string
				for _, container := range deployment.Spec.Template.Spec.Containers {
					for _, port := range container.Ports {
						ports = append(ports, port.Name+string(port.Protocol))
					}
				}
				for _, port := range service.Spec.Ports {
					assert.Contains(t, ports, port.TargetPort.StrVal+string(port.Protocol))
					reached++
				}
			}
		}
		assert.Equal(t, want, reached, values)
	}
}

// Each replica of notify remembers repeats by itself.
func TestASenderOfEventsStaysWithOneReplica(t *testing.T) {
	t.Parallel()
	services := ofKind[corev1.Service](t, "Service", render(t, "dns", minimal, "--set=notify.enabled=true"))
	at := slices.IndexFunc(services, func(s corev1.Service) bool { return s.Spec.Ports[0].Name == "events" })
	require.NotEqual(t, -1, at)
	assert.Equal(t, corev1.ServiceAffinityClientIP, services[at].Spec.SessionAffinity)
}

func TestNamespacedModeMakesNothingClusterWide(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"namespaced=true", "namespaces={shop,blog}"} {
		documents := render(t, "dns", minimal, "--set=sources={ingress,service,pod,gateway-httproute},notify.enabled=true,notify.crds=false,"+mode)
		for _, object := range ofKind[metav1.PartialObjectMetadata](t, "", documents) {
			assert.NotEmpty(t, object.Namespace, "%s %s", object.Kind, object.Name)
		}
	}
}

// In these pages, a YAML example that has txtOwnerId holds values of the chart.
func TestValuesInTheDocsRender(t *testing.T) {
	t.Parallel()
	examples := 0
	for _, pattern := range []string{"../../README.md", "../../docs/*.md", "../../docs/*/*.md"} {
		pages, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(text, -1) {
				if strings.Contains(string(block[1]), "txtOwnerId:") {
					values := filepath.Join(t.TempDir(), filepath.Base(page)+".yaml")
					require.NoError(t, os.WriteFile(values, block[1], 0o600))
					render(t, "dns", "--values="+values)
					examples++
				}
			}
		}
	}
	assert.NotZero(t, examples)
}
