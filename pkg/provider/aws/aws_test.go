package aws_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/aws"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/test/fake"
	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

const (
	balancer     = "web-1.eu-west-1.elb.amazonaws.com"
	distribution = "d111111abcdef8.cloudfront.net"
)

// TestMain keeps the SDK from the settings of whoever runs the tests, and from the metadata service.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	m.Run()
}

// open returns a provider with static credentials, unless config names profiles.
func open(t *testing.T, config aws.Config) *aws.Provider {
	t.Helper()
	if config.Profiles == nil {
		config.Credentials = credentials.NewStaticCredentialsProvider("key", "secret", "")
	}
	p, err := aws.New(t.Context(), config)
	require.NoError(t, err)
	return p
}

// direct returns a provider that reaches service without a socket.
func direct(t *testing.T, service http.Handler, config aws.Config) *aws.Provider {
	t.Helper()
	config.Endpoint, config.WrapTransport = cmp.Or(config.Endpoint, "http://127.0.0.1"), fake.Direct(service)
	return open(t, config)
}

// record returns a set. Properties are given as name=value.
func record(name, recordType, value string, properties ...string) endpoint.Record {
	r := endpoint.Record{Name: name, Type: recordType, Values: strings.Split(value, ",")}
	for _, property := range properties {
		key, value, _ := strings.Cut(property, "=")
		r.Properties = r.Properties.With(key, value)
	}
	return r
}

func identified(r endpoint.Record) endpoint.Record {
	r.SetIdentifier = "blue"
	return r
}

func routed(properties ...string) endpoint.Record {
	return identified(record("", "A", "192.0.2.1", properties...))
}

// samples are the kinds of set that both the fake and moto can store.
func samples() []endpoint.Record {
	return []endpoint.Record{
		record("", "CNAME", balancer),
		record("", "CNAME", distribution),
		record("", "CNAME", "web.elb.us-east-1.amazonaws.com", "aws/evaluate-target-health=False"),
		record("", "CNAME", "bucket.s3-website.example.net", "alias=true", "aws/target-hosted-zone=/hostedzone/ZOTHER"),
		identified(record("", "CNAME", balancer, "aws/weight=10")),
		routed("aws/weight=0", "aws/health-check-id=abcdef11-2222-3333-4444-555555fedcba"),
		routed("aws/region=eu-west-1"),
		routed("aws/failover=primary", "aws/health-check-id=abcdef11-2222-3333-4444-555555fedcba"),
		routed("aws/failover=secondary"),
		routed("aws/multi-value-answer=true"),
		routed("aws/geolocation-continent-code=EU", "aws/geolocation-country-code=DE"),
		routed("aws/geolocation-country-code=us", "aws/geolocation-subdivision-code=ca"),
	}
}

func unpaced(t *testing.T, url string) *aws.Provider {
	p := open(t, aws.Config{Endpoint: url})
	p.Unpace()
	return p
}

func TestConformance(t *testing.T) {
	t.Parallel()
	service := route53.New()
	service.Unmetered = true
	service.AddZone(route53.Zone{Name: "example.com"})
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	providertest.Run(t, providertest.Config{
		Open:          func(t *testing.T) provider.Provider { return unpaced(t, server.URL) },
		SetProperties: routed("aws/weight=1").Properties,
		Samples: append(samples(),
			routed("aws/geoproximity-region=eu-west-1"),
			routed("aws/geoproximity-local-zone-group=us-east-1-bue-1", "aws/geoproximity-bias=-5"),
			routed("aws/geoproximity-coordinates=45.90, -12.25", "aws/geoproximity-bias=+7"),
		),
	})
}

func TestConformanceOnMoto(t *testing.T) {
	t.Parallel()
	moto, err := lab.StartMoto()
	require.NoError(t, err)
	t.Cleanup(moto.Close)
	_, err = moto.AddZone("example.com")
	require.NoError(t, err)
	const unconditional = "moto checks a DELETE against past changes, not against the zone"
	providertest.Run(t, providertest.Config{
		Open: func(t *testing.T) provider.Provider { return unpaced(t, moto.URL) },
		// moto takes any value, so only the provider can refuse one.
		Refused: func(string) endpoint.Record { return routed("aws/weight=heavy") },
		Except: map[string]string{
			"StaleWrite": unconditional, "StaleOwnership": unconditional,
			"TypeChange":     "moto refuses to create a set again that was deleted before",
			"SetIdentifiers": "moto deletes all sets with the identifier, whatever their name and type",
		},
	})

	// The suite's own round trip of samples creates each twice.
	zones, err := unpaced(t, moto.URL).Zones(t.Context())
	require.NoError(t, err)
	r := &rig{T: t, zone: zones[0]}
	for i, sample := range samples() {
		sample.Name = fmt.Sprintf("sample%d.example.com", i)
		written := r.normalize(sample)
		require.NoError(t, r.create(written...))
		listed := r.list()
		require.Equal(t, written, listed)
		for _, old := range listed {
			require.NoError(t, r.apply(endpoint.Edit{Old: &old}))
		}
	}
	assert.Empty(t, r.list())
}

func ids(t *testing.T, p provider.Provider) (found []string) {
	t.Helper()
	zones, err := p.Zones(t.Context())
	require.NoError(t, err)
	for _, zone := range zones {
		found = append(found, zone.Info().ID)
	}
	return found
}

func TestZoneFilters(t *testing.T) {
	service := route53.New()
	service.AddZone(route53.Zone{ID: "ZPUBLIC", Name: "example.com", Tags: map[string]string{"team": "web", "env": "a=b"}})
	service.AddZone(route53.Zone{ID: "ZPRIVATE", Name: "example.com", Private: true, Tags: map[string]string{"team": "db"}})
	service.AddZone(route53.Zone{ID: "ZSUB", Name: "eu.example.com"})
	service.AddZone(route53.Zone{ID: "ZOTHER", Name: "example.org"})
	sub, err := endpoint.NewDomainFilter([]string{"eu.example.com"}, nil)
	require.NoError(t, err)

	for name, c := range map[string]struct {
		config aws.Config
		want   []string
	}{
		"none":         {aws.Config{}, []string{"ZPUBLIC", "ZPRIVATE", "ZSUB", "ZOTHER"}},
		"private":      {aws.Config{ZoneType: aws.Private}, []string{"ZPRIVATE"}},
		"public":       {aws.Config{ZoneType: aws.Public}, []string{"ZPUBLIC", "ZSUB", "ZOTHER"}},
		"IDs":          {aws.Config{ZoneIDs: []string{"/hostedzone/ZSUB", "arn:aws:route53:::hostedzone/ZOTHER", "zprivate"}}, []string{"ZPRIVATE", "ZSUB", "ZOTHER"}},
		"final slash":  {aws.Config{ZoneIDs: []string{"/hostedzone/ZSUB/"}}, []string{"ZSUB"}},
		"no ID":        {aws.Config{ZoneIDs: []string{"/hostedzone/", "/", ""}}, nil},
		"tag key":      {aws.Config{ZoneTags: []string{"team"}}, []string{"ZPUBLIC", "ZPRIVATE"}},
		"all tags":     {aws.Config{ZoneTags: []string{"team = web", "env=a=b"}}, []string{"ZPUBLIC"}},
		"domain":       {aws.Config{Domains: sub}, []string{"ZSUB"}},
		"match parent": {aws.Config{Domains: sub, MatchParent: true}, []string{"ZPUBLIC", "ZPRIVATE", "ZSUB"}},
	} {
		assert.Equal(t, c.want, ids(t, direct(t, service, c.config)), name)
	}

	_, err = direct(t, service, aws.Config{Domains: sub, ZoneType: aws.Private}).Zones(t.Context())
	require.ErrorContains(t, err, "to use the parent zone example.com, add --aws-zone-match-parent")

	zones, err := direct(t, service, aws.Config{}).Zones(t.Context())
	require.NoError(t, err)
	assert.NotEqual(t, zones[0].Info().View, zones[1].Info().View, "a private zone has a view of its own")
	assert.Equal(t, zones[0].Info().View, zones[2].Info().View, "public zones share one")
}

func TestZonesArePagedAndCached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := route53.New()
		add := func(i int) {
			service.AddZone(route53.Zone{Name: fmt.Sprintf("z%d.example.com", i), Tags: map[string]string{"dns": ""}})
		}
		for i := range 500 {
			add(i)
		}
		p := direct(t, service, aws.Config{ZoneTags: []string{"dns"}, ZonesCache: time.Hour})
		assert.Len(t, ids(t, p), 500)
		add(500)
		assert.Len(t, ids(t, p), 500)
		assert.Equal(t, map[string]int{"ListHostedZones": 5, "ListTagsForResources": 50}, service.Calls())
		time.Sleep(time.Hour)
		assert.Len(t, ids(t, p), 501)
	})
}

func TestProfiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "credentials")
	var text []byte
	for _, name := range []string{"ONE", "TWO", route53.DeniedKey} {
		text = fmt.Appendf(text, "[%s]\naws_access_key_id = %[1]s\naws_secret_access_key = secret\n", name)
	}
	require.NoError(t, os.WriteFile(path, text, 0o600))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", path)
	service := route53.New()
	service.AddZone(route53.Zone{ID: "Z1", Name: "one.example", AccessKey: "ONE"})
	service.AddZone(route53.Zone{ID: "Z2", Name: "two.example", AccessKey: "TWO"})
	service.AddZone(route53.Zone{ID: "ZBOTH", Name: "both.example"})

	zones, err := direct(t, service, aws.Config{Profiles: []string{"ONE", "TWO", route53.DeniedKey}}).Zones(t.Context())
	require.NoError(t, err)
	results := map[string]bool{}
	for _, zone := range zones {
		_, err := zone.List(t.Context(), func(endpoint.Record) {})
		results[zone.Info().ID] = err == nil
	}
	assert.Equal(t, map[string]bool{"Z1": true, "Z2": true, "ZBOTH": true, "profile DENIED": false}, results)
	assert.Len(t, zones, 4)

	_, err = direct(t, service, aws.Config{Profiles: []string{route53.DeniedKey}}).Zones(t.Context())
	require.ErrorContains(t, err, "route53:ListHostedZones")
	_, err = aws.New(t.Context(), aws.Config{Profiles: []string{"absent"}})
	require.ErrorContains(t, err, "absent")
}

func TestAssumeRole(t *testing.T) {
	const role = "arn:aws:iam::111122223333:role/dns"
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("RoleArn") != role || r.FormValue("ExternalId") != "shared-word" {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>no sts:AssumeRole</Message></Error></ErrorResponse>`)
			return
		}
		fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED</AccessKeyId>
			<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
			</Credentials></AssumeRoleResult></AssumeRoleResponse>`)
	}))
	t.Cleanup(sts.Close)
	service := route53.New()
	service.AddZone(route53.Zone{ID: "ZROLE", Name: "example.com", AccessKey: "ASSUMED"})

	assert.Equal(t, []string{"ZROLE"}, ids(t, direct(t, service, aws.Config{Endpoint: sts.URL, AssumeRole: role, ExternalID: "shared-word"})))
	_, err := direct(t, service, aws.Config{Endpoint: sts.URL, AssumeRole: role}).Zones(t.Context())
	require.ErrorContains(t, err, "get AWS credentials: AccessDenied: no sts:AssumeRole")
}

func TestBadConfig(t *testing.T) {
	for want, config := range map[string]aws.Config{"neither public nor private": {ZoneType: "both"}, "negative": {BatchBytes: -1}} {
		_, err := aws.New(t.Context(), config)
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyAddressesBecomeAliases(t *testing.T) {
	t.Parallel()
	service := route53.New()
	service.AddZone(route53.Zone{Name: "example.com"})
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	zones, err := unpaced(t, server.URL).Zones(t.Context())
	require.NoError(t, err)
	wanted := endpoint.Record{Name: "1.example.com", Type: "PTR", Values: []string{"web-1.eu-west-1.elb.amazonaws.com"}}
	normalized, err := zones[0].(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{wanted})
	require.NoError(t, err)
	require.Equal(t, []endpoint.Record{wanted}, normalized)
}
