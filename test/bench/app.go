package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// annotationPrefix is the one that ExternalDNS reads by default.
	annotationPrefix = "external-dns.kubernetes.io/"
	namespaceCount   = 150
	balancerCount    = 4
)

// app is one application that wants its hosts in DNS. Its kind turns it into objects.
type app struct {
	kind                *kind
	index               int
	namespace, name     string
	labels, annotations map[string]string
	hosts               []string
	address             string
}

// typical returns an app with the labels and annotations that Helm gives one. By default it has one host.
func typical(k *kind, i int, hosts ...string) app {
	name := fmt.Sprintf("site-%08x", crc32.ChecksumIEEE(fmt.Append(nil, i)))
	if hosts == nil {
		hosts = []string{name + ".example.com"}
	}
	a := app{kind: k, index: i, namespace: namespaceName(i), name: name, hosts: hosts, address: balancerAddress(i)}
	a.labels = map[string]string{
		"app.kubernetes.io/name": "site", "app.kubernetes.io/instance": name, "app.kubernetes.io/version": "2.0.1",
		"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "site-2.0.1",
	}
	a.annotations = map[string]string{
		"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": a.namespace, "cert-manager.io/issuer": "acme",
	}
	return a
}

func namespaceName(i int) string { return fmt.Sprint("group-", i%namespaceCount) }

func balancerAddress(i int) string { return fmt.Sprint("192.0.2.", i%balancerCount+1) }

func fleetOf(n int, build func(i int) app) []app {
	fleet := make([]app, n)
	for i := range fleet {
		fleet[i] = build(i)
	}
	return fleet
}

func typicalFleet(k *kind, n int) []app {
	return fleetOf(n, func(i int) app { return typical(k, i) })
}

func (a app) id() string { return a.namespace + "/" + a.name }

func (a app) lastHost() string { return a.hosts[len(a.hosts)-1] }

// with returns a copy that has one of ExternalDNS's annotations.
func (a app) with(key, value string) app {
	annotations := map[string]string{annotationPrefix + key: value}
	maps.Copy(annotations, a.annotations)
	a.annotations = annotations
	return a
}

func (a app) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.namespace, Name: a.name, Labels: a.labels, Annotations: a.annotations}
}

// markApplied adds the copy of an object that kubectl leaves in an annotation.
func markApplied(o metav1.Object) {
	applied, _ := json.Marshal(o) // API objects always have a JSON form.
	annotations := map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)}
	maps.Copy(annotations, o.GetAnnotations())
	o.SetAnnotations(annotations)
}
