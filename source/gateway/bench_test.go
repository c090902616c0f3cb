package gateway_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	framework "k8s.io/client-go/tools/cache/testing"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
)

func decode[O any](b *testing.B, manifest string) *O {
	var decoded O
	if err := yaml.Unmarshal([]byte(manifest), &decoded); err != nil {
		b.Fatal(err)
	}
	return &decoded
}

// BenchmarkNewAddress gives a new address to a Gateway with 10,000 routes, and waits for their claims.
func BenchmarkNewAddress(b *testing.B) {
	const count = 10_000
	routes, gateways := framework.NewFakeControllerSource(), framework.NewFakeControllerSource()
	b.Cleanup(routes.Shutdown)
	b.Cleanup(gateways.Shutdown)
	gateways.Add(decode[gatewayv1.Gateway](b, edge(`hostname: "*.test"`)))
	sample := decode[gatewayv1.HTTPRoute](b, web(""))
	for i := range count {
		route := sample.DeepCopy()
		route.ObjectMeta = metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint("web", i)}
		route.Spec.Hostnames = []gatewayv1.Hostname{gatewayv1.Hostname(route.Name + ".test")}
		routes.Add(route)
	}
	informers := map[schema.GroupResource]cache.SharedInformer{
		{Group: gatewayv1.GroupName, Resource: "httproutes"}: cache.NewSharedInformer(routes, &gatewayv1.HTTPRoute{}, 0),
		{Group: gatewayv1.GroupName, Resource: "gateways"}:   cache.NewSharedInformer(gateways, &gatewayv1.Gateway{}, 0),
	}
	for _, informer := range informers {
		go informer.RunWithContext(b.Context())
	}
	objects := must(source.FromInformers(informers, source.Options{Kinds: []source.AnyKind{must(gateway.New(gateway.Options{})).HTTP()}}))
	allTold := make(chan struct{}, 1)
	told := 0
	update := func(source.Update) {
		told++
		if told%count == 0 {
			allTold <- struct{}{}
		}
	}
	go func() {
		if err := objects.Watch(b.Context(), update, func() {}); err != nil {
			b.Error(err)
		}
	}()
	<-allTold

	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		gateways.Modify(decode[gatewayv1.Gateway](b, gatewayAt("shop/edge", fmt.Sprint("192.0.2.", 2+i%2), `hostname: "*.test"`)))
		<-allTold
	}
}
