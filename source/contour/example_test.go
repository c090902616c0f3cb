package contour_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/contour"
)

func Example() {
	const manifest = `
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata: {name: web}
spec: {virtualhost: {fqdn: www.example.com}}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{contour.Kind()}})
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
	// Output: HTTPProxy/default/web www.example.com A [192.0.2.1]
}
