package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
	"github.com/hostmaster-dns/hostmaster/source"
)

// sourceTable lists the values of --source. Each line has a file of its own, such as source_ingress.go.
func sourceTable() []sourceEntry {
	return []sourceEntry{
		{[]string{"ingress"}, ingressFlags{}},
		{[]string{"service", "node", "pod"}, &serviceFlags{}},
		{gatewaySources(), &gatewayFlags{}},
		{[]string{"istio-gateway", "istio-virtualservice"}, &istioFlags{}},
		{[]string{"traefik-proxy"}, &traefikFlags{}},
		{[]string{"contour-httpproxy"}, contourFlags{}},
		{[]string{"openshift-route"}, &openshiftFlags{}},
		{[]string{"unstructured"}, &unstructuredFlags{}},
		{[]string{"crd"}, &crdFlags{}},
	}
}

func sourceNames() []string {
	var names []string
	for _, entry := range sourceTable() {
		names = append(names, entry.names...)
	}
	return names
}

// sourceEntry is one or more values of --source that share their flags.
type sourceEntry struct {
	names []string
	flags kindFlags
}

// kindFlags are the flags that only some sources have.
type kindFlags interface {
	// bind adds the flags. Some may set the options that all kinds share.
	bind(set *flagSet, shared *source.Options)
	// kinds returns the kinds that one value of --source stands for. It is called for each one chosen.
	kinds(name string, shared source.Options) ([]source.AnyKind, error)
}

// discoverer is a kindFlags that has to find out what its kinds are. With --manifests the client is nil.
type discoverer interface {
	discover(ctx context.Context, client rest.Interface, shared source.Options) error
}

// sourceFlags choose the objects and say how they are read.
type sourceFlags struct {
	sources, manifests []string
	allNamespaces      bool
	options            source.Options
	table              []sourceEntry
}

func (f *sourceFlags) bind(set *flagSet) {
	f.table = sourceTable()
	o := &f.options
	s := set.Section(sectionCommon)
	s.Flag("source", "A kind of object to publish: "+strings.Join(sourceNames(), ", ")+".").
		Default("ingress").PlaceHolder("NAME").HintOptions(sourceNames()...).StringsVar(&f.sources)
	s.Flag("ingress-class", "Read only Ingresses of this class.").PlaceHolder("CLASS").StringsVar(&o.IngressClasses)
	s.Flag("namespace", "Read only this namespace, for which a Role is enough.").PlaceHolder("NAME").StringsVar(&o.Namespaces)
	s.Flag("manifests", "Read objects from this file or folder in place of a cluster, and follow edits. - is standard input.").
		PlaceHolder("PATH").StringsVar(&f.manifests)

	s = set.Section(sectionObjects)
	s.Flag("exclude-path", "In folders of manifests, skip the paths that end like this, such as charts or apps/*/values.yaml.").
		PlaceHolder("PATTERN").StringsVar(&o.ExcludePaths)
	s.Flag("label-filter", "Read only objects whose labels match.").PlaceHolder("SELECTOR").StringVar(&o.LabelFilter)
	s.Flag("annotation-filter", "Read only objects whose annotations match.").PlaceHolder("SELECTOR").StringVar(&o.AnnotationFilter)
	s.Flag("watch-all-namespaces", "Turn off to read only the namespace that the process runs in.").Default("true").BoolVar(&f.allNamespaces)
	s.Flag("annotation-prefix", "Read annotations under this prefix only, in place of external-dns.kubernetes.io/ and external-dns.alpha.kubernetes.io/.").
		PlaceHolder("PREFIX/").StringVar(&o.AnnotationPrefix)
	s.Flag("ignore-hostname-annotation", "Take no names from the hostname annotation.").BoolVar(&o.IgnoreHostnameAnnotation)
	s.Flag("fqdn-template", "A Go template that gives names to objects that have none, such as {{.Name}}.{{.Namespace}}.example.com.").
		PlaceHolder("TEMPLATE").StringsVar(&o.FQDNTemplates)
	s.Flag("target-template", "A Go template that prints targets, for the sources traefik-proxy and unstructured.").
		PlaceHolder("TEMPLATE").StringsVar(&o.TargetTemplates)
	s.Flag("fqdn-target-template", "A Go template that prints HOST:TARGET pairs, for the sources service, node, pod, traefik-proxy and unstructured.").
		PlaceHolder("TEMPLATE").StringsVar(&o.FQDNTargetTemplates)
	s.Flag("combine-fqdn-annotation", "Add the names of --fqdn-template to every object.").BoolVar(&o.CombineFQDNAnnotation)

	s = set.Section(sectionTargets)
	s.Flag("min-ttl", "The TTL of records whose object has no ttl annotation.").DurationVar(&o.MinTTL)
	s.Flag("prefer-alias", "Publish host names as aliases in place of CNAMEs, where the provider has them.").BoolVar(&o.PreferAlias)
	s.Flag("target-net-filter", "Publish only addresses in this network.").PlaceHolder("CIDR").StringsVar(&o.TargetNets)
	s.Flag("exclude-target-net", "Publish no address in this network.").PlaceHolder("CIDR").StringsVar(&o.ExcludeTargetNets)
	s.Flag("nat64-networks", "For each IPv6 address in this /96, publish the IPv4 address within it too.").
		PlaceHolder("CIDR").StringsVar(&o.NAT64Networks)
	s.Flag("default-targets", "The targets of a DNSEndpoint's A or AAAA entry that has none, and those for --force-default-targets.").
		PlaceHolder("TARGET").StringsVar(&o.DefaultTargets)
	s.Flag("force-default-targets", "Publish --default-targets in place of every object's own.").BoolVar(&o.ForceDefaultTargets)

	for _, entry := range f.table {
		entry.flags.bind(set, o)
	}
}

// sourceOptionFlags gives the flags by which the library's errors are reworded.
func sourceOptionFlags() option.Flags {
	return option.Flags{
		"Kinds": "--source", "Namespaces": "--namespace", "IngressClasses": "--ingress-class",
		"LabelFilter": "--label-filter", "AnnotationFilter": "--annotation-filter", "AnnotationPrefix": "--annotation-prefix",
		"FQDNTemplates": "--fqdn-template", "TargetTemplates": "--target-template", "FQDNTargetTemplates": "--fqdn-target-template",
		"TargetNets": "--target-net-filter", "ExcludeTargetNets": "--exclude-target-net", "NAT64Networks": "--nat64-networks",
		"DefaultTargets": "--default-targets", "MinTTL": "--min-ttl", "ExcludePaths": "--exclude-path",
	}
}

// chosen returns the values of --source, each once and in lower case.
func (f *sourceFlags) chosen() []string {
	names := endpoint.SplitList(strings.ToLower(strings.Join(f.sources, ",")))
	slices.Sort(names)
	return slices.Compact(names)
}

// flagsOf returns the flags of a source, or nil if it is not built in.
func (f *sourceFlags) flagsOf(name string) kindFlags {
	for _, entry := range f.table {
		if slices.Contains(entry.names, name) {
			return entry.flags
		}
	}
	return nil
}

// check refuses a source that is misspelt or that only ExternalDNS has, and says what to do.
func (f *sourceFlags) check(ownerID string) error {
	others := slices.DeleteFunc(f.chosen(), func(name string) bool { return f.flagsOf(name) != nil })
	if len(others) == 0 {
		return nil
	}
	if likely, found := likelySource(others[0]); found {
		return fmt.Errorf("--source=%s is not built in; did you mean %s?", others[0], likely)
	}
	return fmt.Errorf("--source=%s is not built in; choose from %s. For any other resource, use --source=unstructured, "+
		"or leave it to ExternalDNS and run side by side: start Hostmaster without it, with a new --txt-owner-id and "+
		"--migrate-from-txt-owner=%s, and only then take Hostmaster's sources off ExternalDNS",
		others[0], strings.Join(sourceNames(), ", "), ownerID)
}

// likelySource returns the source that someone most likely means by a typo, or by the name of a kind.
func likelySource(word string) (string, bool) {
	if name, found := closest(word, sourceNames()); found {
		return name, true
	}
	singular := strings.TrimSuffix(word, "s")
	if singular == "dnsendpoint" {
		return "crd", true
	}
	matches := slices.DeleteFunc(sourceNames(), func(name string) bool { return !strings.Contains(name, singular) })
	if len(matches) != 1 {
		return "", false
	}
	return matches[0], true
}

func (f *sourceFlags) needsCluster() bool { return len(f.manifests) == 0 || !f.allNamespaces }

// build checks the options, once check has passed. cluster may be nil unless needsCluster.
func (f *sourceFlags) build(ctx context.Context, cluster *kube.Cluster, log logrus.FieldLogger) (*source.Objects, error) {
	options := f.options
	options.Log = log
	if !f.allNamespaces {
		if len(endpoint.SplitList(options.Namespaces...)) > 0 {
			return nil, errors.New("--namespace and --watch-all-namespaces=false both choose the namespace; give one of them")
		}
		options.Namespaces = []string{cluster.Namespace}
	}
	client, err := f.client(cluster)
	if err != nil {
		return nil, err
	}
	for _, name := range f.chosen() {
		if d, ok := f.flagsOf(name).(discoverer); ok {
			if err := d.discover(ctx, client, options); err != nil {
				return nil, err
			}
		}
		kinds, err := f.flagsOf(name).kinds(name, options)
		if err != nil {
			return nil, err
		}
		options.Kinds = append(options.Kinds, kinds...)
	}
	objects, err := f.open(client, options)
	return objects, sourceOptionFlags().Reword(err)
}

// client returns nil if the objects come from files.
func (f *sourceFlags) client(cluster *kube.Cluster) (rest.Interface, error) {
	if len(f.manifests) > 0 {
		return nil, nil
	}
	client, err := source.NewClient(cluster.Config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return client, nil
}

func (f *sourceFlags) open(client rest.Interface, options source.Options) (*source.Objects, error) {
	if client == nil {
		return source.FromManifests(f.manifests, options)
	}
	return source.FromCluster(client, options)
}
