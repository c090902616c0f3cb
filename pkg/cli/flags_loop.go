package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"
	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// loopFlags say what the controller may write, and when.
type loopFlags struct {
	options                    controller.Options
	policy                     string
	events                     bool
	domains, excludeDomains    []string
	regexInclude, regexExclude string
	domainOwners               []string
	types, excludeTypes        []string
}

func (f *loopFlags) bind(set *flagSet) {
	f.options = controller.DefaultOptions()
	o := &f.options
	s := set.Section(sectionCommon)
	s.Flag("domain-filter", "Manage only the names at or below this domain. With a leading dot, only those below it.").
		PlaceHolder("DOMAIN").StringsVar(&f.domains)
	s.Flag("policy", "What may be changed: sync creates, updates and deletes, and upsert-only never deletes. The default is sync, or upsert-only with --registry=noop.").
		EnumVar(&f.policy, string(plan.PolicySync), string(plan.PolicyUpsertOnly), string(plan.PolicyCreateOnly))
	s.Flag("dry-run", "Log each change, and write nothing.").BoolVar(&o.DryRun)

	s = set.Section(sectionNames)
	s.Flag("exclude-domains", "Leave the names in this domain alone.").PlaceHolder("DOMAIN").StringsVar(&f.excludeDomains)
	s.Flag("regex-domain-filter", "Manage only the names that match. It replaces --domain-filter and --exclude-domains.").
		PlaceHolder("REGEXP").StringVar(&f.regexInclude)
	s.Flag("regex-domain-exclusion", "Leave the names that match alone. It replaces --domain-filter and --exclude-domains.").
		PlaceHolder("REGEXP").StringVar(&f.regexExclude)
	s.Flag("managed-record-types", "The record types that may be written. Giving it replaces the default, so repeat the default types that you need.").
		Default(o.RecordTypes...).PlaceHolder("TYPE").StringsVar(&f.types)
	s.Flag("exclude-record-types", "Record types to take out of --managed-record-types.").PlaceHolder("TYPE").StringsVar(&f.excludeTypes)
	s.Flag("create-ptr", "Give each address a PTR record with its names, unless the record-type annotation says otherwise. PTR must be managed.").
		BoolVar(&o.CreatePTR)

	s = set.Section(sectionOwnership)
	s.Flag("domain-owner", "Reserve a domain and its subdomains for these namespaces. The longest match counts. Other domains stay open to all.").
		PlaceHolder("DOMAIN=NAMESPACE[,NAMESPACE]").StringsVar(&f.domainOwners)
	s.Flag("merge-across-namespaces",
		"Publish the addresses of all objects of one kind that share a name, whatever their namespace and class.").BoolVar(&o.MergeAcrossNamespaces)

	s = set.Section(sectionPace)
	s.Flag("interval", "How often to look for new zones, and for records that someone else has changed.").Default(short(o.Interval)).DurationVar(&o.Interval)
	s.Flag("events", "Write changes as they happen. Turn off to hold them until the next --interval.").Default("true").BoolVar(&f.events)
	s.Flag("min-event-sync-interval", "The minimum average time between listings of a zone, on providers that need a full listing before each write.").
		Default(short(o.ListInterval)).DurationVar(&o.ListInterval)
	s.Flag("concurrent", "How many zones are worked on at a time.").Default(strconv.Itoa(o.Concurrent)).IntVar(&o.Concurrent)
	s.Flag("deletion-delay", "How long records stay after their object is deleted, so that a reinstall causes no outage.").
		Default(short(o.DeletionDelay)).DurationVar(&o.DeletionDelay)
	s.Flag("empty-target-grace", "How long records stay after their object loses its address.").
		Default(short(o.EmptyTargetGrace)).DurationVar(&o.EmptyTargetGrace)
	s.Flag("allow-mass-deletion", "Turn off the guard against mass deletion. To delete held records just once, run \"hostmaster release\".").
		BoolVar(&o.AllowMassDeletion)
}

// build returns the controller's options, all but those of ownership.
func (f *loopFlags) build(log logrus.FieldLogger) (options controller.Options, err error) {
	options = f.options
	options.Policy = plan.Policy(f.policy)
	options.NoEvents = !f.events
	options.Log = log
	options.HowToWatch = howToWatch
	// On the command line, a zero turns these off. In the library it stands for the default.
	options.ListInterval = cmp.Or(options.ListInterval, controller.None)
	options.DeletionDelay = cmp.Or(options.DeletionDelay, controller.None)
	options.EmptyTargetGrace = cmp.Or(options.EmptyTargetGrace, controller.None)
	switch {
	case options.Interval == 0:
		return options, errors.New("--interval must be above zero")
	case options.Concurrent < 1:
		return options, errors.New("--concurrent must be at least 1")
	}
	if options.RecordTypes, err = f.recordTypes(log); err != nil {
		return options, err
	}
	if options.CreatePTR && !slices.Contains(options.RecordTypes, endpoint.RecordTypePTR) {
		return options, errors.New("--create-ptr needs --managed-record-types=PTR, beside the types that are managed now")
	}
	if options.DomainOwners, err = plan.ParseDomainOwners(f.domainOwners...); err != nil {
		return options, fmt.Errorf("--domain-owner: %w", err)
	}
	options.Filter, err = f.filter(log)
	return options, err
}

// filter builds the domain filter. Each flag is first checked alone, so that an error can name it.
func (f *loopFlags) filter(log logrus.FieldLogger) (endpoint.DomainFilter, error) {
	if _, err := endpoint.NewDomainFilter(f.domains, nil); err != nil {
		return endpoint.DomainFilter{}, fmt.Errorf("--domain-filter: %w", err)
	}
	filter, err := endpoint.NewDomainFilter(f.domains, f.excludeDomains)
	if err != nil {
		return filter, fmt.Errorf("--exclude-domains: %w", err)
	}
	if f.regexInclude == "" && f.regexExclude == "" {
		return filter, nil
	}
	if _, err := endpoint.NewRegexDomainFilter(f.regexInclude, ""); err != nil {
		return filter, fmt.Errorf("--regex-domain-filter: %w", err)
	}
	if filter, err = endpoint.NewRegexDomainFilter(f.regexInclude, f.regexExclude); err != nil {
		return filter, fmt.Errorf("--regex-domain-exclusion: %w", err)
	}
	if len(endpoint.SplitList(slices.Concat(f.domains, f.excludeDomains)...)) > 0 {
		log.Warn("--domain-filter and --exclude-domains have no effect beside --regex-domain-filter or --regex-domain-exclusion")
	}
	return filter, nil
}

// recordTypes returns the types that may be written.
func (f *loopFlags) recordTypes(log logrus.FieldLogger) ([]string, error) {
	managed, errManaged := parseTypes("--managed-record-types", f.types)
	excluded, errExcluded := parseTypes("--exclude-record-types", f.excludeTypes)
	if err := errors.Join(errManaged, errExcluded); err != nil {
		return nil, err
	}
	var types []string
	for _, recordType := range managed {
		switch {
		case slices.Contains(excluded, recordType):
		case slices.Contains(endpoint.RecordTypes(), recordType):
			types = append(types, recordType)
		default:
			log.Warnf("--managed-record-types=%s has no effect: such records cannot be published, and those that exist stay as they are", recordType)
		}
	}
	if len(types) == 0 {
		return nil, errors.New("--managed-record-types and --exclude-record-types leave no type, so nothing could be published")
	}
	return types, nil
}

func parseTypes(flag string, lists []string) ([]string, error) {
	types := endpoint.SplitList(lists...)
	for i, text := range types {
		types[i] = strings.ToUpper(text)
		if _, ok := dns.StringToType[types[i]]; !ok && types[i] != "ALIAS" {
			return nil, fmt.Errorf("%s: %q is not a record type", flag, text)
		}
	}
	slices.Sort(types)
	return slices.Compact(types), nil
}
