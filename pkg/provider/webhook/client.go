package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

// The defaults of [Config].
const (
	defaultURL       = "http://localhost:8888"
	defaultTimeout   = 15 * time.Second
	defaultStartWait = 30 * time.Second
)

const (
	startPoll = 250 * time.Millisecond
	// maxEdits bounds the endpoints in one request, and so the memory that it takes on both sides.
	maxEdits = 2000
)

// Config says where a plugin is. The zero value is that of a sidecar.
type Config struct {
	// URL is http://localhost:8888 if empty.
	URL string
	// Timeout bounds one call. The default is 15 seconds.
	Timeout time.Duration
	// StartWait is how long Zones waits for a plugin that has never answered. The default is 30 seconds.
	StartWait time.Duration
	// WrapTransport, if set, may watch or replace the HTTP transport.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// Provider is a plugin. It has one zone with no apex, bounded by the plugin's domain filter.
type Provider struct {
	api       *jsonapi.Client
	startWait time.Duration

	mu   sync.Mutex
	zone *zone
	// filters counts the domain filters that the plugin has had.
	filters int
}

// New checks cfg. It sends nothing.
func New(cfg Config) (*Provider, error) {
	api, err := jsonapi.New(jsonapi.Config{
		URL: cmp.Or(cfg.URL, defaultURL), MediaType: mediaType,
		Timeout: cmp.Or(cfg.Timeout, defaultTimeout), WrapTransport: cfg.WrapTransport,
	})
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("URL"), err)
	}
	return &Provider{api: api, startWait: cmp.Or(cfg.StartWait, defaultStartWait)}, nil
}

// Zones negotiates with the plugin. If its domain filter has changed, the zone is a new one.
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	filter, err := p.negotiate(ctx)
	deadline := time.Now().Add(p.startWait)
	for p.zone == nil && starting(err) && time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(startPoll):
			filter, err = p.negotiate(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if p.zone == nil || !reflect.DeepEqual(filter, p.zone.info.Filter) {
		p.filters++
		id := "webhook"
		if p.filters > 1 {
			id += "-" + strconv.Itoa(p.filters)
		}
		p.zone = newZone(p.api, provider.ZoneInfo{
			ID: id, Filter: filter, SetIdentifiers: true, MayDropSetIdentifiers: true, RecordTypes: endpoint.RecordTypes(),
			Limits: []provider.Limit{provider.MaxEdits(maxEdits)},
		})
	}
	return []provider.Zone{p.zone}, nil
}

// starting reports whether err may be that of a sidecar that is not up yet.
func starting(err error) bool {
	kind, _ := provider.Classify(err)
	_, answered := errors.AsType[*jsonapi.ReplyError](err)
	return err != nil && kind == provider.FailureUnknown && !answered
}

func (p *Provider) negotiate(ctx context.Context) (filter endpoint.DomainFilter, err error) {
	err = p.api.Do(ctx, jsonapi.Call{Method: http.MethodGet, Path: "/", Read: func(header http.Header, body *jsonapi.Reply) error {
		got := header.Get("Content-Type")
		if base, params, _ := mime.ParseMediaType(got); base+";version="+params["version"] != mediaType {
			return fmt.Errorf("its Content-Type is %q, not %q", got, mediaType)
		}
		return body.Decode(&filter)
	}})
	return filter, err
}

// zone is all that a plugin serves. The protocol cannot say what a plugin does to the records that
// it is given, so the zone learns that as it goes.
type zone struct {
	api  *jsonapi.Client
	info provider.ZoneInfo

	stock stock

	// respells is set once the plugin has adjusted an endpoint in a way that a record cannot hold, as
	// by adding a final dot or a label.
	respells bool
	// alterations are the sets that the plugin may list otherwise than they were written.
	alterations map[endpoint.Key]*alteration
	spellings   spellings
	// served are the kinds of name at which the plugin was seen to store an ownership record.
	served map[nameKind]bool
	// skipped are the ownership records that the plugin accepted and did not store, by name.
	skipped map[string]omission
	// listedTypes are the types beyond addresses and TXT that the plugin was seen to store.
	listedTypes map[string]bool
	// unlisted are the sets of such types that the plugin accepted and does not list, by name and type.
	unlisted map[endpoint.Key]omission
	// quoted are the wanted TXT sets whose values the user wrote in quotes.
	quoted map[endpoint.Key]bool
	// unadjustable has the names that the plugin could not adjust.
	unadjustable map[string]adjustFailure
	// deletesWholeSets is set once the plugin has removed all the values of a merged deletion.
	deletesWholeSets bool
	// crowded are the names with several sets, until the plugin is known to spare a set's siblings.
	crowded        map[string]bool
	sparesSiblings bool
	// size is the number of endpoints in the last listing.
	size int
}

func newZone(api *jsonapi.Client, info provider.ZoneInfo) *zone {
	return &zone{
		api: api, info: info, alterations: map[endpoint.Key]*alteration{}, spellings: spellings{},
		served: map[nameKind]bool{}, skipped: map[string]omission{}, unadjustable: map[string]adjustFailure{},
		listedTypes: map[string]bool{}, unlisted: map[endpoint.Key]omission{}, quoted: map[endpoint.Key]bool{},
	}
}

// Info implements [provider.Zone].
func (z *zone) Info() provider.ZoneInfo { return z.info }

// endpoints makes a call whose reply is an array of endpoints.
// visit must copy an endpoint to keep it.
func (z *zone) endpoints(ctx context.Context, call jsonapi.Call, visit func(*endpoint.Endpoint)) error {
	call.Status = http.StatusOK
	call.Read = func(_ http.Header, body *jsonapi.Reply) error {
		return jsonapi.Each(body, func(e *endpoint.Endpoint) error {
			if e.DNSName == "" && e.RecordType == "" {
				return errors.New("it has an element that is no endpoint")
			}
			if e.DNSName != "" && e.RecordType != "" {
				visit(e)
			}
			return nil
		})
	}
	return z.api.Do(ctx, call)
}
