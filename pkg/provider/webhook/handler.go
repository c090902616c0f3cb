package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

const (
	// maxRequest is about half a million endpoints.
	maxRequest = 128 << 20
	// requestTimeout bounds the provider's work for a client that sets no bound of its own.
	requestTimeout = 10 * time.Minute
)

// HandlerOptions configure [NewHandler]. The zero value serves every zone.
type HandlerOptions struct {
	// Filter bounds the names that are listed and written. The client is told of it.
	Filter endpoint.DomainFilter
	// DryRun logs changes and writes none.
	DryRun bool
	// Log is nil for no log.
	Log logrus.FieldLogger
}

type handler struct {
	HandlerOptions
	provider provider.Provider
	// turn admits one request at a time to the provider, and guards what follows.
	turn chan struct{}
	// zones are those that the provider gave last, the closest first. A zone whose ID is known is not
	// replaced, since it may hold what it has learned.
	zones []*servedZone
}

type servedZone struct {
	provider.Zone
	info   provider.ZoneInfo
	synced bool
}

// NewHandler serves p as a plugin of ExternalDNS or Hostmaster. The protocol has no
// authentication, so the handler belongs on loopback.
func NewHandler(p provider.Provider, opts HandlerOptions) http.Handler {
	if opts.Log == nil {
		opts.Log = &logrus.Logger{Out: io.Discard, Level: logrus.PanicLevel}
	}
	h := &handler{HandlerOptions: opts, provider: p, turn: make(chan struct{}, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { reply(w, h.Filter) })
	mux.HandleFunc("GET "+pathRecords, h.serveList)
	mux.HandleFunc("POST "+pathAdjust, h.serveAdjust)
	mux.HandleFunc("POST "+pathRecords, h.serveApply)
	// A web page could otherwise make a browser on this host write records.
	return http.NewCrossOriginProtection().Handler(mux)
}

func (h *handler) serveList(w http.ResponseWriter, r *http.Request) {
	var all []*endpoint.Endpoint
	list := func(ctx context.Context) (err error) {
		all, err = h.list(ctx)
		return err
	}
	if h.work(w, r, list) {
		reply(w, all)
	}
}

func (h *handler) serveAdjust(w http.ResponseWriter, r *http.Request) {
	var all []*endpoint.Endpoint
	adjust := func(ctx context.Context) (err error) {
		all, err = h.adjust(ctx, all)
		return err
	}
	if decode(w, r, &all) && h.work(w, r, adjust) {
		reply(w, all)
	}
}

func (h *handler) serveApply(w http.ResponseWriter, r *http.Request) {
	var body changeSet
	if !decode(w, r, &body) {
		return
	}
	if len(body.UpdateOld) != len(body.UpdateNew) {
		http.Error(w, "updateOld and updateNew differ in length", http.StatusBadRequest)
		return
	}
	if h.work(w, r, func(ctx context.Context) error { return h.apply(ctx, body) }) {
		w.WriteHeader(http.StatusNoContent)
	}
}

func decode[T any](w http.ResponseWriter, r *http.Request, into *T) bool {
	err := jsonapi.Read(http.MaxBytesReader(w, r.Body, maxRequest), into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		http.Error(w, fmt.Sprintf("the request is larger than %d MB", maxRequest>>20), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the request is not what the protocol prescribes: "+err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func reply[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", mediaType)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

// work asks the provider for its zones, and runs a task. If either fails, it sends the error and returns false.
func (h *handler) work(w http.ResponseWriter, r *http.Request, task func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	err := h.inTurn(ctx, task)
	if err == nil {
		return true
	}
	h.Log.WithError(err).WithField("request", r.Pattern).Error("The provider failed")
	// ExternalDNS exits on any status outside 500 to 510, a 429 included.
	status := http.StatusInternalServerError
	if kind, after := provider.Classify(err); kind == provider.FailureThrottled {
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", strconv.Itoa(int(after/time.Second)+1))
	}
	http.Error(w, err.Error(), status)
	return false
}

func (h *handler) inTurn(ctx context.Context, task func(context.Context) error) error {
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	zones, err := h.provider.Zones(ctx)
	if err != nil {
		return err
	}
	known := map[string]*servedZone{}
	for _, z := range h.zones {
		known[z.info.ID] = z
	}
	h.zones = nil
	for _, z := range zones {
		info := z.Info()
		if known[info.ID] == nil {
			known[info.ID] = &servedZone{Zone: z, info: info}
		}
		if info.Name == "" || h.Filter.MatchZone(info.Name) {
			h.zones = append(h.zones, known[info.ID])
		}
	}
	slices.SortStableFunc(h.zones, func(a, b *servedZone) int { return len(b.info.Name) - len(a.info.Name) })
	return task(ctx)
}

// route returns the closest zone of each view that takes name.
func (h *handler) route(name string) []*servedZone {
	var found []*servedZone
	for _, z := range h.zones {
		sameView := func(other *servedZone) bool { return other.info.View == z.info.View }
		if endpoint.InDomain(name, z.info.Name) && z.info.Filter.Match(name) && h.Filter.Match(name) && !slices.ContainsFunc(found, sameView) {
			found = append(found, z)
		}
	}
	return found
}

// list returns every set once, though several views may hold it.
func (h *handler) list(ctx context.Context) ([]*endpoint.Endpoint, error) {
	all, seen := []*endpoint.Endpoint{}, map[endpoint.Key]bool{}
	for _, z := range h.zones {
		_, err := z.List(ctx, func(set endpoint.Record) {
			if set.Type == endpoint.RecordTypeSOA || seen[set.Key()] || !slices.Contains(h.route(set.Name), z) {
				return
			}
			seen[set.Key()] = true
			if set.Type == endpoint.RecordTypeTXT {
				set.Values = servedTexts(set.Values)
			}
			all = append(all, new(toEndpoint(&set)))
		})
		if err != nil {
			return nil, fmt.Errorf("zone %s: %w", z.info.ID, err)
		}
	}
	return all, nil
}

// adjust returns endpoints as they would be listed, each with the labels that it came with.
func (h *handler) adjust(ctx context.Context, asked []*endpoint.Endpoint) ([]*endpoint.Endpoint, error) {
	adjusted := []*endpoint.Endpoint{}
	wanted := map[*servedZone][]endpoint.Record{}
	labels := map[unit]endpoint.Labels{}
	for _, e := range asked {
		if e == nil {
			continue
		}
		set := toRecord(e)
		zones := h.route(set.Name)
		if len(zones) == 0 {
			adjusted = append(adjusted, e)
			continue
		}
		z := zones[0]
		if z.lacks(set.Type) {
			h.Log.WithFields(logrus.Fields{"name": set.Name, "type": set.Type}).Warn("Left out a record of a type that the provider does not have")
			continue
		}
		if !z.info.SetIdentifiers {
			set.SetIdentifier = ""
		}
		wanted[z] = append(wanted[z], set)
		labels[unitOf(&set)] = e.Labels
	}
	for _, z := range h.zones {
		sets, err := z.normalize(ctx, wanted[z])
		if err != nil {
			return nil, fmt.Errorf("zone %s: %w", z.info.ID, err)
		}
		for _, set := range sets {
			if set.Type == endpoint.RecordTypeTXT {
				set.Values = servedTexts(set.Values)
			}
			e := new(toEndpoint(&set))
			e.Labels = labels[unitOf(&set)]
			adjusted = append(adjusted, e)
		}
	}
	return adjusted, nil
}

// unit identifies a set before and after it is normalized, which may change its type within the family.
type unit struct {
	name, setIdentifier string
	family              endpoint.Family
}

func unitOf(set *endpoint.Record) unit {
	return unit{name: set.Name, setIdentifier: set.SetIdentifier, family: endpoint.FamilyOf(set.Type)}
}

// lacks reports whether the zone declares its types, and leaves out one that it could have declared.
// Any other type is for the zone to take or refuse.
func (z *servedZone) lacks(recordType string) bool {
	if len(z.info.RecordTypes) == 0 || recordType == endpoint.RecordTypeTXT {
		return false
	}
	return !z.info.Carries(recordType) && slices.Contains(endpoint.RecordTypes(), recordType)
}

func (z *servedZone) normalize(ctx context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	normalizer, normalizes := z.Zone.(provider.Normalizer)
	var carried, others []endpoint.Record
	for _, set := range wanted {
		if normalizes && z.info.Carries(set.Type) {
			carried = append(carried, set)
			continue
		}
		if !normalizes {
			set.Properties = nil
		}
		others = append(others, set)
	}
	if len(carried) == 0 {
		return others, nil
	}
	carried, err := normalizer.Normalize(ctx, carried)
	return append(carried, others...), err
}
