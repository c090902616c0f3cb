package crdstatus

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// schemaServer describes a CRD, and expects no other request.
type schemaServer struct {
	t             *testing.T
	hasConditions atomic.Bool
}

func (s *schemaServer) RoundTrip(request *http.Request) (*http.Response, error) {
	assert.Equal(s.t, "/openapi/v3/apis/"+crd.DefaultAPIVersion, request.URL.Path)
	answer := httptest.NewRecorder()
	answer.Header().Set("Content-Type", "application/json")
	_, err := fmt.Fprintf(answer, `{"components": {"schemas": {"endpoint": {
		"x-kubernetes-group-version-kind": [{"group": "externaldns.k8s.io", "version": "v1alpha1", "kind": "DNSEndpoint"}],
		"properties": {"status": {"x-kubernetes-preserve-unknown-fields": %t}}}}}}`, s.hasConditions.Load())
	return answer.Result(), err
}

func TestVerdictsAreAskedForAgainWhenTheCRDGetsConditions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &schemaServer{t: t}
		client, err := source.NewClient(&rest.Config{Host: "http://127.0.0.1", Transport: server})
		require.NoError(t, err)
		kind, err := crd.Kind(crd.Options{})
		require.NoError(t, err)
		w := New(Options{Client: client, Resource: kind.Resource})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var repeats atomic.Int32
		go w.Run(ctx, func() { repeats.Add(1) })

		w.Tell(controller.Verdict{Resource: "crd/shop/mail", Generation: 1, Acknowledged: endpoint.AcknowledgedGeneration})
		time.Sleep(time.Hour + time.Second)
		assert.Zero(t, repeats.Load())

		server.hasConditions.Store(true)
		time.Sleep(5 * time.Minute)
		assert.EqualValues(t, 1, repeats.Load())
		time.Sleep(time.Hour)
		assert.EqualValues(t, 1, repeats.Load())
	})
}
