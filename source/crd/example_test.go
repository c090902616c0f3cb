package crd_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

func Example() {
	const manifest = `
apiVersion: externaldns.k8s.io/v1alpha1
kind: DNSEndpoint
metadata: {name: mail}
spec:
  endpoints: [{dnsName: example.com, recordType: MX, targets: [10 MX.example.net.]}]
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	kind, err := crd.Kind(crd.Options{})
	if err != nil {
		log.Panic(err)
	}
	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{kind}})
	if err != nil {
		log.Panic(err)
	}
	traces, err := objects.Explain(context.Background(), "example.com")
	if err != nil {
		log.Panic(err)
	}
	for _, e := range traces[0].Claim.Endpoints() {
		fmt.Println(traces[0].Resource, e.DNSName, e.RecordType, e.Targets)
	}
	// Output: crd/default/mail example.com MX [10 mx.example.net]
}
