package apicalls

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// hanging passes reads on, and never answers a write.
type hanging struct{ reads http.RoundTripper }

func (h hanging) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet {
		return h.reads.RoundTrip(r)
	}
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestAWriteThatTimesOutSaysSo(t *testing.T) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, err := s.open(t, func(http.RoundTripper) http.RoundTripper { return hanging{fake.Direct(s.service())(nil)} })
				require.NoError(t, err)
				zones, err := p.Zones(t.Context())
				require.NoError(t, err)
				www := &endpoint.Record{Name: "www.example.com", Type: "A", TTL: 300, Values: []string{"192.0.2.1"}}
				err = zones[0].Apply(t.Context(), []endpoint.Change{{Name: www.Name, Edits: []endpoint.Edit{{New: www}}}})
				require.ErrorIs(t, err, context.DeadlineExceeded)
			})
		})
	}
}
