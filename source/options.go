package source

import (
	"io"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// The limits on one object and on one file. Past one, that object or file alone is refused.
const (
	MaxNames   = 5000
	MaxTargets = 1000
	// MaxRecords bounds the number of targets, summed over all names of the object.
	MaxRecords        = 50_000
	MaxTemplateOutput = 256 << 10
	MaxTemplateSteps  = 100_000
	MaxManifestSize   = 64 << 20
)

// Options say which objects are read, and how. The zero value reads all Ingresses. Each field
// stands for the flag beside it, by which traces and the problems of objects call it. An item of a
// list of namespaces, classes, networks or targets may itself be a list.
type Options struct {
	// Kinds are the kinds of object to read. None means [Ingress] alone.
	Kinds []AnyKind

	Namespaces       []string // --namespace
	IngressClasses   []string // --ingress-class
	LabelFilter      string   // --label-filter
	AnnotationFilter string   // --annotation-filter
	AnnotationPrefix string   // --annotation-prefix; empty reads both of ExternalDNS's

	IgnoreRules              bool     // --ignore-ingress-rules-spec
	IgnoreTLS                bool     // --ignore-ingress-tls-spec
	IgnoreHostnameAnnotation bool     // --ignore-hostname-annotation
	FQDNTemplates            []string // --fqdn-template
	TargetTemplates          []string // --target-template, for the kinds that have no address of their own
	FQDNTargetTemplates      []string // --fqdn-target-template, for the kinds that read it
	CombineFQDNAnnotation    bool     // --combine-fqdn-annotation

	TargetNets          []string      // --target-net-filter
	ExcludeTargetNets   []string      // --exclude-target-net
	NAT64Networks       []string      // --nat64-networks
	DefaultTargets      []string      // --default-targets
	ForceDefaultTargets bool          // --force-default-targets
	MinTTL              time.Duration // --min-ttl, the TTL of an object that asks for none
	PreferAlias         bool          // --prefer-alias

	// ExcludePaths are patterns for the files and folders to leave out of a folder of manifests, also
	// in an overlay. Each is compared with the end of a path, as by [path.Match].
	ExcludePaths []string // --exclude-path

	// Resolver answers [Reading.Resolve]. Nil means the system's.
	Resolver Resolver
	// ResolveInterval is how often a host name is resolved again. Zero means 30s.
	ResolveInterval time.Duration
	// EmptyTargetGrace is how long [Source.Endpoints] keeps the endpoints of an object that has
	// lost its address. Zero means an hour, and a negative value no time at all.
	EmptyTargetGrace time.Duration
	// RequestTimeout is how long the API server may stay silent over a request. Zero means 30s.
	RequestTimeout time.Duration
	// Log may be nil.
	Log logrus.FieldLogger
}

// rules are the options, checked and parsed. All kinds share them.
type rules struct {
	opts     Options
	prefixes []string
	filter   filter
	targets  targetRules
}

func newRules(opts Options) (*rules, error) {
	r := &rules{opts: opts, prefixes: []string{alphaPrefix, currentPrefix}}
	if prefix := strings.TrimSpace(opts.AnnotationPrefix); prefix != "" {
		if !strings.HasSuffix(prefix, "/") {
			return nil, option.Errorf("%s %q must end in a slash", option.Field("AnnotationPrefix"), prefix)
		}
		r.prefixes = []string{prefix}
	}
	if opts.MinTTL < 0 || opts.MinTTL/time.Second > math.MaxInt32 {
		return nil, option.Errorf("%s %s is not from 0 to %d seconds", option.Field("MinTTL"), opts.MinTTL, math.MaxInt32)
	}
	if opts.ResolveInterval < 0 {
		return nil, option.Errorf("%s %s is negative", option.Field("ResolveInterval"), opts.ResolveInterval)
	}
	var err error
	r.filter, err = newFilter(&opts)
	if err != nil {
		return nil, err
	}
	r.targets, err = newTargetRules(&opts)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (o *Options) logger() logrus.FieldLogger {
	if o.Log != nil {
		return o.Log
	}
	log := logrus.New()
	log.SetOutput(io.Discard)
	return log
}

// flatten returns the items of a repeated flag, sorted and distinct.
func flatten(lists []string) []string {
	return sortedSet(endpoint.SplitList(lists...))
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// parseNets reads CIDR networks. A bare address stands for itself.
func parseNets(field option.Field, lists []string) ([]netip.Prefix, error) {
	var nets []netip.Prefix
	for _, text := range flatten(lists) {
		prefix, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, option.Errorf("%s: %q is not a network such as 192.0.2.0/24", field, text)
		}
		nets = append(nets, prefix)
	}
	return nets, nil
}
