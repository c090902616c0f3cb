package openshift_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/openshift"
)

func Example() {
	const manifest = `
apiVersion: route.openshift.io/v1
kind: Route
metadata: {name: web}
status:
  ingress:
  - host: www.example.com
    routerCanonicalHostname: router.example.net
    conditions: [{type: Admitted, status: "True"}]
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{openshift.Kind(openshift.Options{})}})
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
	// Output: route/default/web www.example.com CNAME [router.example.net]
}
