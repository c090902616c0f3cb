package node_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/node"
)

func Example() {
	const manifest = `
apiVersion: v1
kind: Node
metadata: {name: worker-1.example.com}
status: {addresses: [{type: ExternalIP, address: 192.0.2.1}]}
`
	file, err := os.CreateTemp("", "manifest")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	fmt.Fprint(file, manifest)
	file.Close()

	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{file.Name()}, source.Options{Kinds: []source.AnyKind{node.Kind(node.Options{})}})
	if err != nil {
		log.Panic(err)
	}
	traces, err := objects.Explain(context.Background(), "worker-1.example.com")
	if err != nil {
		log.Panic(err)
	}
	for _, e := range traces[0].Claim.Endpoints() {
		fmt.Println(traces[0].Resource, e.DNSName, e.RecordType, e.Targets)
	}
	// Output: node/worker-1.example.com worker-1.example.com A [192.0.2.1]
}
