package controller

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// None is the value of ListInterval, DeletionDelay or EmptyTargetGrace that turns it off.
const None time.Duration = -1

// Options configure a [Controller]. A field that is zero has the value of [DefaultOptions].
type Options struct {
	// Registry names and writes ownership records. It must be set unless NoRegistry is.
	Registry *registry.Registry
	// NoRegistry works without ownership records, so that every record within Filter counts as ours.
	NoRegistry bool
	// MigrateFrom is an owner ID whose names are taken over if they are wanted.
	MigrateFrom string
	// Policy is sync if empty, or upsert-only with NoRegistry.
	Policy plan.Policy
	// Filter limits the names that are managed.
	Filter endpoint.DomainFilter
	// DomainOwners says which namespaces may claim which names.
	DomainOwners plan.DomainOwners
	// RecordTypes are the types that may be written.
	RecordTypes []string
	// CreatePTR gives each address a PTR record, unless its set's record-type property says otherwise.
	CreatePTR bool
	// Kinds are the kinds of object that the source watches, as the Resource of a claim spells them.
	// A claim of another kind is reported and not published. A source.KindWatcher states its own.
	Kinds []string
	// MergeAcrossNamespaces pools the addresses of all who claim a name.
	MergeAcrossNamespaces bool

	// Interval is the time between checks for drift and for new zones.
	Interval time.Duration
	// ListInterval is the least time, on average, between listings of a zone made in order to write.
	ListInterval time.Duration
	// NoEvents holds changes back until the next Interval.
	NoEvents bool
	// Concurrent is how many zones are written at a time, how many are checked, and how many retried.
	Concurrent int

	// DeletionDelay is how long a name is kept after the last object has given it up.
	DeletionDelay time.Duration
	// EmptyTargetGrace is how long a name is kept after its object has lost its address.
	EmptyTargetGrace time.Duration
	// AllowMassDeletion makes deletions that nobody witnessed, however many there are.
	AllowMassDeletion bool
	// DryRun reports changes and writes none.
	DryRun bool
	// AssumeAddresses also tells an object without an address of the conflicts that it would meet with one.
	AssumeAddresses bool

	// Lease is nil if this is the only replica.
	Lease Lease
	// Log is nil for no log.
	Log logrus.FieldLogger
	// HowToWatch, if set, returns advice to add to the warning about records of a kind that is not watched.
	HowToWatch func(kind string) string
	// OnReport, if set, is called with each change and problem, one at a time. OnCall, if set, is called
	// after each call of the provider, from many goroutines. While either blocks, the work waits.
	OnReport func(Report)
	OnCall   func(Call)
	// OnKept, if set, hears why records stay at a name although no object wants them, such as
	// [plan.ReasonPolicy]. It is called whenever the name is planned, and from many goroutines.
	OnKept func(name string, why plan.Problem)
	// OnVerdict, if set, hears whether the objects whose claims have a Generation are in DNS, whenever
	// that changes. It does not hear of an object that is in DNS and was acknowledged as ready from the
	// start. Only a leader that really writes calls it. It must not block.
	OnVerdict func(Verdict)
}

// Lease says whether this replica is the one that writes.
type Lease interface {
	// Until returns the time up to which this replica may write, or the zero time for a standby.
	Until() time.Time
	// Changed receives whenever leadership is gained or lost.
	Changed() <-chan struct{}
}

// DefaultOptions returns the settings of the hostmaster command, all but the Registry.
func DefaultOptions() Options {
	return Options{
		RecordTypes:      []string{endpoint.RecordTypeA, endpoint.RecordTypeAAAA, endpoint.RecordTypeCNAME},
		Kinds:            []string{"ingress"},
		Interval:         time.Minute,
		ListInterval:     5 * time.Second,
		Concurrent:       4,
		DeletionDelay:    10 * time.Second,
		EmptyTargetGrace: time.Hour,
	}
}

// complete fills in the defaults, and checks the result.
func (o *Options) complete() error {
	defaults := DefaultOptions()
	o.Interval = cmp.Or(o.Interval, defaults.Interval)
	o.ListInterval = cmp.Or(o.ListInterval, defaults.ListInterval)
	o.Concurrent = cmp.Or(o.Concurrent, defaults.Concurrent)
	o.DeletionDelay = cmp.Or(o.DeletionDelay, defaults.DeletionDelay)
	o.EmptyTargetGrace = cmp.Or(o.EmptyTargetGrace, defaults.EmptyTargetGrace)
	o.RecordTypes = copyOr(o.RecordTypes, defaults.RecordTypes)
	o.Kinds = copyOr(o.Kinds, defaults.Kinds)
	if o.NoRegistry {
		o.Policy = cmp.Or(o.Policy, plan.PolicyUpsertOnly)
	}
	o.Policy = cmp.Or(o.Policy, plan.PolicySync)
	if o.Log == nil {
		o.Log = &logrus.Logger{Out: io.Discard, Level: logrus.PanicLevel}
	}
	if o.HowToWatch == nil {
		o.HowToWatch = func(string) string { return "" }
	}
	return o.check()
}

func copyOr(list, otherwise []string) []string {
	if len(list) == 0 {
		return otherwise
	}
	return slices.Clone(list)
}

func (o *Options) check() error {
	switch {
	case (o.Registry == nil) != o.NoRegistry:
		return option.Errorf("exactly one of %s and %s must be set", option.Field("Registry"), option.Field("NoRegistry"))
	case o.Interval < 0:
		return option.Errorf("%s must be above zero", option.Field("Interval"))
	case o.CreatePTR && !slices.Contains(o.RecordTypes, endpoint.RecordTypePTR):
		return option.Errorf("%s needs PTR in %s", option.Field("CreatePTR"), option.Field("RecordTypes"))
	case o.Concurrent < 0:
		return option.Errorf("%s must be at least 1", option.Field("Concurrent"))
	case !slices.Contains([]plan.Policy{plan.PolicySync, plan.PolicyUpsertOnly, plan.PolicyCreateOnly}, o.Policy):
		return option.Errorf("%s: there is no policy %q", option.Field("Policy"), o.Policy)
	}
	for _, recordType := range o.RecordTypes {
		if !slices.Contains(endpoint.RecordTypes(), recordType) {
			return option.Errorf("%s: records of type %q cannot be managed", option.Field("RecordTypes"), recordType)
		}
	}
	return nil
}
