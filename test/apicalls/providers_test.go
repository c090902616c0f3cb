package apicalls

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/aws"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/azure"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/cloudflare"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/google"
	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
	fakecloudflare "github.com/hostmaster-dns/hostmaster/test/fake/cloudflare"
	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
)

// nowhere is the address that the clients are given. Their transport never opens a socket.
const nowhere = "http://127.0.0.1"

type wrapTransport = func(http.RoundTripper) http.RoundTripper

// subject is one provider with its service.
type subject struct {
	name string
	// service returns a fake that has the empty zone example.com.
	service func() http.Handler
	// open returns a client with the default settings.
	open func(t *testing.T, wrap wrapTransport) (provider.Provider, error)
	// oneChange is the most requests that a change to one Ingress may take.
	oneChange int
	// firstSync is the longest that the first sync may wait for quota.
	firstSync time.Duration
	// idleHour is the most requests that an hour without a change may take.
	idleHour int
}

func subjects() []subject {
	return []subject{
		{
			name: "aws", oneChange: 1, firstSync: 80 * time.Second, idleHour: 200,
			service: func() http.Handler {
				s := route53.New()
				s.AddZone(route53.Zone{Name: "example.com"})
				return s
			},
			open: func(t *testing.T, wrap wrapTransport) (provider.Provider, error) {
				return openRoute53(t, aws.Config{WrapTransport: wrap})
			},
		},
		{
			name: "cloudflare", oneChange: 3, firstSync: time.Second, idleHour: 180,
			service: func() http.Handler {
				s := fakecloudflare.New()
				s.AddZone(fakecloudflare.Zone{Name: "example.com", Plan: fakecloudflare.Enterprise})
				return s
			},
			open: func(_ *testing.T, wrap wrapTransport) (provider.Provider, error) {
				return cloudflare.New(cloudflare.Config{BaseURL: nowhere, WrapTransport: wrap, Token: fakecloudflare.Token})
			},
		},
		{
			name: "google", oneChange: 1, firstSync: time.Second, idleHour: 120,
			service: func() http.Handler { return clouddns.New("example.com") },
			open: func(t *testing.T, wrap wrapTransport) (provider.Provider, error) {
				return google.New(t.Context(), google.Config{
					Endpoint: nowhere, WrapTransport: wrap, Credentials: clouddns.Credentials(), Project: clouddns.Project, BatchSize: 1000,
				})
			},
		},
		azureSubject(false),
		azureSubject(true),
	}
}

func openRoute53(t *testing.T, config aws.Config) (provider.Provider, error) {
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	config.Endpoint = nowhere
	config.Credentials = credentials.NewStaticCredentialsProvider("key", "secret", "")
	return aws.New(t.Context(), config)
}

func azureSubject(private bool) subject {
	// Before a write, the name's A, AAAA, CNAME, TXT and, in a public zone, NS are read, and its ownership record.
	name, reads, creationsPerMinute := "azure", 6, 200
	if private {
		name, reads, creationsPerMinute = "azure-private-dns", 5, 60
	}
	// A name is two creations, and the provider keeps to four fifths of the quota. The test itself may look 1% late.
	writing := 2 * names * time.Minute / time.Duration(creationsPerMinute*4/5)
	return subject{
		name: name, oneChange: reads + 1, firstSync: writing + writing/100, idleHour: 600,
		service: func() http.Handler { return azuredns.New(private, "example.com") },
		open: func(_ *testing.T, wrap wrapTransport) (provider.Provider, error) {
			const manager = "https://127.0.0.1"
			return azure.New(azure.Config{Private: private, WrapTransport: wrap, Credential: azuredns.Credential{}, Account: azure.Account{
				SubscriptionID: azuredns.Subscription, ResourceGroup: azuredns.ResourceGroup,
				Cloud: "AzureStackCloud", ResourceManagerEndpoint: manager, ResourceManagerAudience: manager,
			}})
		},
	}
}
