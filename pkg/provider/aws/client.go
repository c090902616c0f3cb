package aws

import (
	"context"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/route53"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// transport and doer convert between the SDK's HTTP client, which knows of proxies and
// AWS_CA_BUNDLE, and a round tripper.
type (
	transport struct{ route53.HTTPClient }
	doer      struct{ http.RoundTripper }
)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t.Do(r) }
func (d doer) Do(r *http.Request) (*http.Response, error)             { return d.RoundTrip(r) }

// operation is a method of the SDK's client.
type operation[In, Out any] func(context.Context, *In, ...func(*route53.Options)) (*Out, error)

// operations stand in for the client. A field of its type would have the linker keep all its
// operations, which add 3 MB to the binary.
type operations struct {
	listZones  operation[route53.ListHostedZonesInput, route53.ListHostedZonesOutput]
	listTags   operation[route53.ListTagsForResourcesInput, route53.ListTagsForResourcesOutput]
	listSets   operation[route53.ListResourceRecordSetsInput, route53.ListResourceRecordSetsOutput]
	changeSets operation[route53.ChangeResourceRecordSetsInput, route53.ChangeResourceRecordSetsOutput]
}

// call makes one attempt at an operation and classifies its failure.
func call[In, Out any](ctx context.Context, a *account, op operation[In, Out], in *In) (*Out, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// The credentials are fetched first, so that an error of STS is not mistaken for one of Route 53.
	// The SDK caches them.
	if _, err := a.credentials.Retrieve(ctx); err != nil {
		return nil, provider.Denied(fmt.Errorf("get AWS credentials: %w", describe(err)))
	}
	out, err := op(ctx, in)
	if err != nil {
		return nil, classify(err)
	}
	return out, nil
}

// fetch reads one page within the account's quota.
func fetch[In, Out any](ctx context.Context, a *account, op operation[In, Out], in *In) (*Out, error) {
	return pace.Page(ctx, func() (*Out, error) { return call(ctx, a, op, in) }, a.requests)
}
