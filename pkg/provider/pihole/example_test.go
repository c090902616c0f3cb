package pihole_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/pihole"
	fakepihole "github.com/hostmaster-dns/hostmaster/test/fake/pihole"
)

func Example() {
	standIn := fakepihole.New("password") // It stands in for your own Pi-hole.
	standIn.Add("hosts", "192.0.2.1 nas.example.com")
	server := httptest.NewServer(standIn)
	defer server.Close()

	ctx := context.Background()
	p, err := pihole.New(pihole.Config{Server: server.URL, Password: "password"})
	if err != nil {
		log.Panic(err)
	}
	zones, err := p.Zones(ctx)
	if err != nil {
		log.Panic(err)
	}
	_, err = zones[0].List(ctx, func(set endpoint.Record) { fmt.Println(set.Name, set.Type, set.Values) })
	if err != nil {
		log.Panic(err)
	}
	if err := p.Close(ctx); err != nil {
		log.Panic(err)
	}
	// Output: nas.example.com A [192.0.2.1]
}
