package service_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/service"
)

func Example() {
	const manifest = `
apiVersion: v1
kind: Service
metadata:
  name: db
  annotations: {external-dns.kubernetes.io/hostname: db.example.com}
spec: {type: LoadBalancer}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	kind, err := service.Kind(service.Options{Types: []string{"LoadBalancer"}})
	if err != nil {
		log.Panic(err)
	}
	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{kind}})
	if err != nil {
		log.Panic(err)
	}
	traces, err := objects.Explain(context.Background(), "db.example.com")
	if err != nil {
		log.Panic(err)
	}
	for _, e := range traces[0].Claim.Endpoints() {
		fmt.Println(traces[0].Resource, e.DNSName, e.RecordType, e.Targets)
	}
	// Output: service/default/db db.example.com A [192.0.2.1]
}
