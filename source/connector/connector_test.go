package connector_test

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source/connector"
)

// dial connects before the server is serving, and stops the server when the test ends.
func dial(t *testing.T, endpoints []*endpoint.Endpoint, failure error) net.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	log, _ := test.NewNullLogger()
	done := make(chan error)
	go func() {
		done <- connector.Serve(ctx, listener, sourceFunc(func() ([]*endpoint.Endpoint, error) { return endpoints, failure }), log)
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-done)
		conn.Close()
	})
	return conn
}

func TestClientWithItsOwnTypesReadsEveryField(t *testing.T) {
	type property struct{ Name, Value string }
	type theirs struct {
		DNSName, RecordType, SetIdentifier string
		Targets                            []string
		RecordTTL                          int64
		Labels                             map[string]string
		ProviderSpecific                   []property
	}
	claim := endpoint.Claim{Resource: "ingress/shop/web", Names: []string{"www.test"}, Targets: []string{"192.0.2.1"}, TTL: 60}
	claim.SetExtras(endpoint.Extras{SetIdentifier: "blue", Properties: endpoint.ProviderSpecific{{Name: "aws/weight", Value: "1"}}})
	var got []*theirs
	require.NoError(t, gob.NewDecoder(dial(t, claim.Endpoints(), nil)).Decode(&got))
	assert.Equal(t, []*theirs{{
		DNSName: "www.test", RecordType: "A", SetIdentifier: "blue", Targets: []string{"192.0.2.1"}, RecordTTL: 60,
		Labels: map[string]string{"resource": "ingress/shop/web"}, ProviderSpecific: []property{{"aws/weight", "1"}},
	}}, got)
}

func TestFailureIsNotAnEmptyList(t *testing.T) {
	var got []*endpoint.Endpoint
	assert.NoError(t, gob.NewDecoder(dial(t, nil, nil)).Decode(&got))
	assert.ErrorIs(t, gob.NewDecoder(dial(t, nil, errors.New("stopped"))).Decode(&got), io.EOF)
}

func TestClientThatStopsReadingDoesNotHoldUpTheShutdown(t *testing.T) {
	conn := dial(t, []*endpoint.Endpoint{{DNSName: strings.Repeat("a", 32<<20)}}, nil)
	_, err := conn.Read(make([]byte, 1))
	assert.NoError(t, err)
}
