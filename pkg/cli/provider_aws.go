package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/aws"
)

type awsFlags struct {
	config       aws.Config
	zoneType     string
	targetHealth bool
}

func (f *awsFlags) bind(s *section) {
	c := &f.config
	s.Flag("aws-profile", "Use the zones of these profiles of the shared AWS configuration.").PlaceHolder("NAME").StringsVar(&c.Profiles)
	s.Flag("aws-assume-role", "Assume this IAM role, such as one in the account that has the zones.").PlaceHolder("ARN").StringVar(&c.AssumeRole)
	s.Flag("aws-assume-role-external-id", "The external ID that the role asks for.").PlaceHolder("ID").StringVar(&c.ExternalID)

	s.Flag("aws-zone-type", "Use only the public or only the private zones.").PlaceHolder("TYPE").
		HintOptions(string(aws.Public), string(aws.Private)).StringVar(&f.zoneType)
	s.Flag("aws-zone-tags", "Use only the zones that have all these tags.").PlaceHolder("KEY[=VALUE]").StringsVar(&c.ZoneTags)
	s.Flag("aws-zone-match-parent", "Also use zones that lie above a domain of --domain-filter.").BoolVar(&c.MatchParent)
	s.Flag("aws-zones-cache-duration", "Look for new zones at most this often.").Default("0s").DurationVar(&c.ZonesCache)

	s.Flag("aws-prefer-cname", "Point at AWS's load balancers and other services with a CNAME, not with aliases.").BoolVar(&c.PreferCNAME)
	s.Flag("aws-evaluate-target-health", "Have aliases evaluate their target's health, unless an annotation says otherwise.").
		Default("true").BoolVar(&f.targetHealth)

	s.Flag("aws-batch-change-size", "The maximum number of deletions and creations in one batch.").
		Default("1000").IntVar(&c.BatchChanges)
	s.Flag("aws-batch-change-size-values", "The maximum number of record values in one batch.").
		Default("1000").IntVar(&c.BatchValues)
	s.Flag("aws-batch-change-size-bytes", "The maximum number of bytes of record values in one batch.").
		Default("32000").IntVar(&c.BatchBytes)
	s.Flag("aws-batch-change-interval", "The minimum time between two batches to one zone. Route 53's rate limits are kept without it.").
		Default("0s").DurationVar(&c.BatchInterval)
	s.Ignored("aws-api-retries", kindValue, "a failed call is tried again, with backoff, until it succeeds")
}

func (f *awsFlags) build(ctx context.Context, env providerEnv) (provider.Provider, error) {
	c := f.config
	c.WrapTransport = env.WrapTransport
	c.Domains = env.Domains
	c.ZoneIDs = env.ZoneIDs
	c.IgnoreTargetHealth = !f.targetHealth
	c.ZoneType = aws.ZoneType(strings.ToLower(strings.TrimSpace(f.zoneType)))
	c.AssumeRole = strings.TrimSpace(c.AssumeRole)
	c.ExternalID = strings.TrimSpace(c.ExternalID)
	c.Profiles = commaLists(c.Profiles)
	c.ZoneTags = commaLists(c.ZoneTags)
	p, err := aws.New(ctx, c)
	if err != nil {
		return nil, awsFields().Reword(err)
	}
	return p, nil
}

// commaLists is [endpoint.SplitList] for items that may hold spaces.
func commaLists(values []string) []string {
	items := strings.Split(strings.Join(values, ","), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// awsFields gives the flag for each field that the provider's errors name.
func awsFields() option.Flags {
	return option.Flags{
		"ZoneType":     "--aws-zone-type",
		"BatchChanges": "--aws-batch-change-size",
		"BatchValues":  "--aws-batch-change-size-values",
		"BatchBytes":   "--aws-batch-change-size-bytes",
	}
}
