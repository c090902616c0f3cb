package source_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/source"
)

// BenchmarkFirstList measures our share of a start: 10,000 Ingresses of the size that Helm and
// kubectl leave, from a server that has its answer ready.
func BenchmarkFirstList(b *testing.B) {
	page := &networkingv1.IngressList{ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
	for i := range 10_000 {
		app := fmt.Sprint("app-", i)
		ing := site("team/"+app, app+".example.com", "192.0.2.1")
		ing.TLSHosts, ing.Class = ing.Hosts, "nginx"
		ing.Labels = set{"app.kubernetes.io/name": app, "app.kubernetes.io/instance": app, "app.kubernetes.io/managed-by": "Helm"}
		ing.Annotations = set{"meta.helm.sh/release-name": app, "kubectl.kubernetes.io/last-applied-configuration": strings.Repeat("x", 1000)}
		object := ing.Object()
		object.ManagedFields = []metav1.ManagedFieldsEntry{{FieldsV1: metav1.NewFieldsV1(strings.Repeat("x", 600))}}
		page.Items = append(page.Items, *object)
	}
	var answer bytes.Buffer
	require.NoError(b, protobuf.NewSerializer(nil, nil).Encode(page, &answer))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Has("sendInitialEvents"):
			w.WriteHeader(http.StatusUnprocessableEntity)
		case !query.Has("watch"):
			_, _ = w.Write(answer.Bytes())
		}
	}))
	defer server.Close()

	for name, opts := range map[string]source.Options{"plain": {}, "template": {FQDNTemplates: list{"{{.Name}}.test"}, CombineFQDNAnnotation: true}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			ingresses := fromConfig(&rest.Config{Host: server.URL}, opts)
			for b.Loop() {
				ctx, synced := context.WithCancel(b.Context())
				claims := 0
				require.NoError(b, ingresses.Watch(ctx, func(source.Update) { claims++ }, synced))
				require.Equal(b, len(page.Items), claims)
			}
		})
	}
}
