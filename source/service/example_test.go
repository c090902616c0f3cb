package service_test

import (
	"context"
	"fmt"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/service"
)

func ExampleKind() {
	services, err := service.Kind(service.Options{Types: []string{"LoadBalancer"}})
	if err != nil {
		panic(err)
	}
	// FromCluster and FromInformers take the same options.
	objects, err := source.FromManifests([]string{"../../examples/services.yaml"}, source.Options{Kinds: []source.AnyKind{services}})
	if err != nil {
		panic(err)
	}
	traces, err := objects.Explain(context.Background(), "db.example.com")
	if err != nil {
		panic(err)
	}
	fmt.Println(traces[0].Resource, traces[0].Claim.Targets[0])
	// Output: service/default/db 192.0.2.20
}
