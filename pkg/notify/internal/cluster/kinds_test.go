package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

func TestAKindThatSeveralGroupsHave(t *testing.T) {
	kinds := map[string][]string{
		"broken.example.com": nil, "a.example.com": {"Bucket", "Job", "Widget", "Gadget"}, "b.example.com": {"Widget"},
		"source.toolkit.fluxcd.io": {"Bucket"}, "batch": {"Job"},
	}
	mux := http.NewServeMux()
	serve := func(path, list string, items []string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{%q: [%s]}`, list, strings.Join(items, ","))
		})
	}
	var groups []string
	for group, names := range kinds {
		groups = append(groups, fmt.Sprintf(`{"name": %q, "versions": [{"version": "v2"}]}`, group))
		var resources []string
		for _, name := range names {
			resources = append(resources, fmt.Sprintf(`{"name": "things/status", "kind": %q},{"name": "things", "kind": %[1]q}`, name))
		}
		if names != nil {
			serve("/apis/"+group+"/v2", "resources", resources)
		}
	}
	serve("/apis", "groups", groups)
	server := httptest.NewServer(mux)
	defer server.Close()
	client, err := New(&rest.Config{Host: server.URL, QPS: -1}, "", logrus.New())
	require.NoError(t, err)

	for _, c := range []struct{ apiVersion, kind, group string }{
		{"", "gadget", "a.example.com"}, {"", "Job", "batch"}, {"", "Bucket", "source.toolkit.fluxcd.io"},
		{"a.example.com/v1beta1", "Bucket", "a.example.com"}, {"b.example.com", "Widget", "b.example.com"},
	} {
		found, err := client.Kinds.Find(t.Context(), c.apiVersion, c.kind)
		require.NoError(t, err)
		assert.Equal(t, c.group+"/v2, Resource=things", found.String())
	}
	_, err = client.Kinds.Find(t.Context(), "", "Widget")
	assert.ErrorContains(t, err, "give apiVersion")
}
