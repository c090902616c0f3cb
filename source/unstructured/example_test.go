package unstructured_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/unstructured"
)

func Example() {
	const manifest = `
apiVersion: example.com/v1
kind: Door
metadata:
  name: front
  annotations:
    external-dns.kubernetes.io/hostname: www.example.com
    external-dns.kubernetes.io/target: 192.0.2.1
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	doors, err := unstructured.ParseResource("doors.v1.example.com")
	if err != nil {
		log.Panic(err)
	}
	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{unstructured.Kind(doors)}})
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
	// Output: door/default/front www.example.com A [192.0.2.1]
}
