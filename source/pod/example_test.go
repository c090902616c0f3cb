package pod_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/pod"
)

func Example() {
	const manifest = `
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  annotations: {external-dns.kubernetes.io/internal-hostname: db-0.example.com}
status: {podIP: 10.0.0.1}
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	kind, err := pod.Kind(pod.Options{})
	if err != nil {
		log.Panic(err)
	}
	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{kind}})
	if err != nil {
		log.Panic(err)
	}
	traces, err := objects.Explain(context.Background(), "db-0.example.com")
	if err != nil {
		log.Panic(err)
	}
	for _, e := range traces[0].Claim.Endpoints() {
		fmt.Println(traces[0].Resource, e.DNSName, e.RecordType, e.Targets)
	}
	// Output: pod/default/db-0 db-0.example.com A [10.0.0.1]
}
