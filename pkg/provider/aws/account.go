package aws

import (
	"context"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	sdkconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// An account may send 50 requests at once and 10 a second, and 1,500 changes at once and 100 a
// second. Staying below that absorbs jitter and leaves something to the account's other users.
const (
	requestBurst, requestRate = 40, 8
	changeBurst, changeRate   = 1400, 90
)

const requestTimeout = time.Minute

// account is Route 53 as one profile sees it.
type account struct {
	config      *Config
	profile     string
	client      operations
	credentials sdk.CredentialsProvider

	requests, changes pace.Draw

	// zones are those that passed the filters at the time of listed.
	zones  []hostedZone
	listed time.Time
	// parent is a zone that only Config.MatchParent would let in, if there is one.
	parent string
	// hasLargeZone is set if one of the zones is checked by its number of record sets.
	hasLargeZone bool
}

func connect(ctx context.Context, config *Config, profile string) (*account, error) {
	loaded, err := sdkconfig.LoadDefaultConfig(ctx,
		sdkconfig.WithSharedConfigProfile(profile),
		sdkconfig.WithCredentialsProvider(config.Credentials),
		sdkconfig.WithBaseEndpoint(config.Endpoint),
		sdkconfig.WithDefaultRegion("us-east-1"), // Route 53 is global, but the SDK needs a region
		sdkconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.HTTP2 = cloudhttp.Pings() })),
		sdkconfig.WithLogger(logging.Nop{}),
	)
	if err != nil {
		return nil, fmt.Errorf("load the AWS configuration: %w", err)
	}
	if config.AssumeRole != "" {
		loaded.Credentials = sdk.NewCredentialsCache(stscreds.NewAssumeRoleProvider(
			sts.NewFromConfig(loaded), config.AssumeRole,
			func(o *stscreds.AssumeRoleOptions) { o.ExternalID = optional(config.ExternalID) },
		))
	}
	client := route53.NewFromConfig(loaded, func(o *route53.Options) {
		// The controller does the retrying.
		o.Retryer = sdk.NopRetryer{}
		o.RetryMaxAttempts = 0
		if config.WrapTransport != nil {
			o.HTTPClient = doer{config.WrapTransport(transport{o.HTTPClient})}
		}
	})
	return &account{
		client: operations{client.ListHostedZones, client.ListTagsForResources, client.ListResourceRecordSets, client.ChangeResourceRecordSets},
		config: config, profile: profile, credentials: loaded.Credentials,
		requests: pace.Bucket(requestRate, requestBurst), changes: pace.Bucket(changeRate, changeBurst),
	}, nil
}
