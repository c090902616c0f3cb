package gateway_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
)

func Example() {
	const manifests = `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  addresses: [{value: 192.0.2.1}]
  listeners: [{name: http, port: 80, protocol: HTTP, hostname: www.example.com}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: edge}]
`
	folder := must(os.MkdirTemp("", "routes"))
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, "web.yaml"), []byte(manifests), 0o600); err != nil {
		log.Panic(err)
	}

	routes := must(gateway.New(gateway.Options{}))
	objects := must(source.FromManifests([]string{folder}, source.Options{Kinds: []source.AnyKind{routes.HTTP()}}))
	for _, trace := range must(objects.Explain(context.Background(), "www.example.com")) {
		fmt.Println(trace.Resource, trace.Claim.Names, trace.Claim.Targets)
	}
	// Output: httproute/default/web [www.example.com] [192.0.2.1]
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
