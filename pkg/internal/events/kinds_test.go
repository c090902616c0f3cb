package events_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/events"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

func TestTheAPIServerTakesEventsOfEveryKind(t *testing.T) {
	server, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	defer server.Close()
	recorder := events.New(events.Options{Client: server.Client.RESTClient(), Instance: "pod", Log: logrus.New()})
	for resource, object := range map[string]*endpoint.ObjectType{
		"service/shop/web":    {APIVersion: "v1", Kind: "Service"},
		"HTTPProxy/shop/web":  {APIVersion: "projectcontour.io/v1", Kind: "HTTPProxy"},
		"node/worker":         {APIVersion: "v1", Kind: "Node"},
		"widget//Odd:Name":    {APIVersion: "example.com/v1", Kind: "Widget"},
		"crd/shop/gone":       nil,
		"httproute/shop/gone": nil,
		"gadget/shop/gone":    nil,
		"file/web.yaml":       nil,
		"ingress/../web":      nil,
		"":                    nil,
	} {
		recorder.Report(controller.Report{
			Outcome: controller.OutcomeProblem, Resource: resource, Object: object,
			Problem: plan.Problem{Reason: controller.ReasonRefused, Message: "it was refused", Detail: "for the operator"},
		})
	}
	ended, end := context.WithCancel(t.Context())
	end()
	recorder.Run(ended, nil)

	list, err := server.Client.EventsV1().Events("").List(t.Context(), metav1.ListOptions{FieldSelector: "reportingController=hostmaster"})
	require.NoError(t, err)
	var got []string
	for _, e := range list.Items {
		got = append(got, fmt.Sprintf("%s: %s %s %s/%s", e.Namespace, e.Regarding.APIVersion, e.Regarding.Kind, e.Regarding.Namespace, e.Regarding.Name))
		assert.Equal(t, "it was refused", e.Note)
	}
	assert.ElementsMatch(t, []string{
		"shop: v1 Service shop/web",
		"shop: projectcontour.io/v1 HTTPProxy shop/web",
		"default: v1 Node /worker",
		"default: example.com/v1 Widget /Odd:Name",
		"shop: externaldns.k8s.io/v1alpha1 DNSEndpoint shop/gone",
		"shop: gateway.networking.k8s.io/v1 HTTPRoute shop/gone",
		"shop:  gadget shop/gone",
	}, got)
}
