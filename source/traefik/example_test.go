package traefik_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/traefik"
)

func Example() {
	const manifest = `
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: web
  annotations: {external-dns.kubernetes.io/target: 192.0.2.1}
spec:
  routes: [{match: 'Host("www.example.com")'}]
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: traefik.Kinds(traefik.Group)})
	if err != nil {
		log.Panic(err)
	}
	traces, err := objects.Explain(context.Background(), "www.example.com")
	if err != nil {
		log.Panic(err)
	}
	for _, e := range traces[0].Claim.Endpoints() {
		fmt.Println(traces[0].Resource, e.DNSName, e.RecordType, e.Targets)
	}
	// Output: ingressroute/default/web www.example.com A [192.0.2.1]
}
