package informer_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// cluster is an API server, seen by one test.
type cluster struct {
	*apiserver.Server
	t *testing.T
}

// put stores an Ingress whose label "state" is all that the tests' informers keep.
func (c cluster) put(id, state string) {
	require.NoError(c.t, c.Put(c.t.Context(), apiserver.Ingress{ID: id, Labels: map[string]string{"state": state}}))
}

func (c cluster) delete(id string) { require.NoError(c.t, c.Delete(c.t.Context(), id)) }

// ingresses returns the Ingresses of a namespace, read at addr and through an optional wrapper.
func (c cluster) ingresses(namespace, addr string, wrap func(http.RoundTripper) http.RoundTripper) informer.Collection {
	config := rest.CopyConfig(c.Config)
	config.Host = "https://" + addr
	config.Wrap(wrap)
	return informer.Collection{
		Client: kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient(), Namespace: namespace,
		Resource: informer.Resource{
			Group: "networking.k8s.io", Plural: "ingresses", Versions: []string{"v2", "v1"},
			New:     func() metav1.Object { return &networkingv1.Ingress{} },
			BuiltIn: true,
		},
	}
}

// follower runs an Informer until the test ends, and notes what it tells.
type follower struct {
	t    *testing.T
	told chan string
}

func follow(t *testing.T, collection informer.Collection) follower {
	f := follower{t: t, told: make(chan string, 5000)}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		informer.New(informer.Config[string]{
			Collection: collection, CheckInterval: 200 * time.Millisecond,
			Reduce: func(object metav1.Object, malformed error) string {
				if malformed != nil {
					return "malformed"
				}
				return object.GetLabels()["state"]
			},
			Equal: func(a, b string) bool { return a == b },
			OnChange: func(c informer.Change[string]) {
				f.told <- fmt.Sprintf("%s %s %s>%s", map[bool]string{true: "seen", false: "found"}[c.Witnessed], c.Key, c.Old, c.New)
			},
			OnStatus: func(s informer.Status) {
				if s.Err == nil {
					f.told <- "live"
				} else {
					f.told <- "failed: " + s.Err.Error()
				}
			},
		}).Run(ctx)
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return f
}

func (f follower) next() string {
	f.t.Helper()
	select {
	case line := <-f.told:
		return line
	case <-time.After(lab.Patience):
		require.FailNow(f.t, "nothing was told")
		return ""
	}
}

// expect demands these next, in any order. It passes over statuses if none is among them.
func (f follower) expect(want ...string) {
	f.t.Helper()
	var got []string
	for len(got) < len(want) {
		line := f.next()
		isStatus := line == "live" || strings.HasPrefix(line, "failed")
		if !isStatus || want[0] == "live" {
			got = append(got, line)
		}
	}
	require.ElementsMatch(f.t, want, got)
}

func TestOnARealServer(t *testing.T) {
	for name, streams := range map[string]bool{"paged": false, "streamed": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, err := apiserver.Start(apiserver.Options{StreamsListings: streams})
			require.NoError(t, err)
			t.Cleanup(server.Close)
			run := func(name string, test func(cluster)) {
				t.Run(name, func(t *testing.T) { test(cluster{server, t}) })
			}
			run("way of listing", func(c cluster) { testWayOfListing(c, streams) })
			run("JSON", testJSON)
			run("listing that is cut short", testCutShort)
			run("silent streamed listing", testSilentStream)
			if !streams {
				run("large listing", testCachedListing)
			}
			run("busy at the start", testBusyAtTheStart)
			run("slow link", testSlowLink)
			run("missing resource", testMissingResource)
			run("lost watch and restored etcd", testLostWatchAndRestore)
		})
	}
}

func testWayOfListing(c cluster, streams bool) {
	c.put("way/a", "1")
	c.put("way/b", "1")
	var pages atomic.Int32
	collection := c.ingresses("way", c.Addr, func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if limit := r.URL.Query().Get("limit"); limit != "" && limit != "1" && strings.Contains(r.URL.Path, "/v1/") {
				pages.Add(1)
				r = r.Clone(r.Context())
				r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit="+limit, "limit=1", 1)
			}
			return next.RoundTrip(r)
		})
	})
	f := follow(c.t, collection)
	f.expect("found way/a >1", "found way/b >1")
	f.expect("live")
	assert.Equal(c.t, map[bool]int32{true: 0, false: 2}[streams], pages.Load())
	c.put("way/a", "1")
	c.put("way/a", "2")
	c.delete("way/b")
	f.expect("seen way/a 1>2", "seen way/b 1>")

	found, err := collection.Any(c.t.Context())
	require.NoError(c.t, err)
	assert.True(c.t, found)
}

func testJSON(c cluster) {
	type small struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              struct {
			Rules int `json:"rules"`
		} `json:"spec"`
	}
	c.put("json/fits", "1")
	require.NoError(c.t, c.Put(c.t.Context(), apiserver.Ingress{ID: "json/odd", Hosts: []string{"a.test"}}))
	collection := c.ingresses("json", c.Addr, nil)
	collection.BuiltIn = false
	collection.New = func() metav1.Object { return &small{} }
	whole := follow(c.t, collection)
	whole.expect("found json/fits >1", "found json/odd >malformed")
	collection.MetadataOnly = true
	metadata := follow(c.t, collection)
	metadata.expect("found json/fits >1", "found json/odd >")
	c.put("json/fits", "2")
	whole.expect("seen json/fits 1>2")
	metadata.expect("seen json/fits 1>2")
}

// A proxy can end an answer anywhere without an error. What is left must not pass for all objects.
func testCutShort(c cluster) {
	c.put("cut/a", "1")
	c.put("cut/b", "1")
	for _, builtIn := range []bool{true, false} {
		var whole []byte
		var length int
		collection := c.ingresses("cut", c.Addr, func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				if whole == nil {
					response, err := next.RoundTrip(r)
					require.NoError(c.t, err)
					defer response.Body.Close()
					whole, err = io.ReadAll(response.Body)
					require.NoError(c.t, err)
				}
				return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(whole[:length])), Request: r}, nil
			})
		})
		collection.Versions = []string{"v1"}
		collection.BuiltIn = builtIn
		var err error
		for ; length <= len(whole); length++ {
			var names []string
			err = collection.Each(c.t.Context(), func(object metav1.Object, _ error) { names = append(names, object.GetName()) })
			if err == nil {
				require.Equal(c.t, []string{"a", "b"}, names, "with %d of %d bytes", length, len(whole))
			}
		}
		require.NoError(c.t, err)
	}
}

// A server that accepts a streamed listing and then says nothing is asked for pages.
func testSilentStream(c cluster) {
	c.put("silent/a", "1")
	collection := c.ingresses("silent", c.Addr, func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if !r.URL.Query().Has("sendInitialEvents") {
				return next.RoundTrip(r)
			}
			silent, end := io.Pipe()
			context.AfterFunc(r.Context(), func() { end.CloseWithError(r.Context().Err()) })
			return &http.Response{StatusCode: http.StatusOK, Body: silent, Request: r}, nil
		})
	})
	collection.Timeout = 3 * time.Second
	follow(c.t, collection).expect("live", "found silent/a >1")
}

func testCachedListing(c cluster) {
	var all []string
	var puts errgroup.Group
	puts.SetLimit(8)
	for i := range 1001 {
		id := fmt.Sprint("large/", i)
		all = append(all, "found "+id+" >1")
		puts.Go(func() error {
			return c.Put(c.t.Context(), apiserver.Ingress{ID: id, Labels: map[string]string{"state": "1"}})
		})
	}
	require.NoError(c.t, puts.Wait())

	// withCache has the server's cache answer with the given text, or with the truth if that is empty.
	withCache := func(cached string) (collection informer.Collection, pages *atomic.Int32) {
		pages = &atomic.Int32{}
		return c.ingresses("large", c.Addr, func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				if r.URL.Query().Get("limit") == "250" {
					pages.Add(1)
				}
				if cached != "" && r.URL.Query().Get("resourceVersion") == "0" {
					return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(cached)), Request: r}, nil
				}
				return next.RoundTrip(r)
			})
		}), pages
	}
	start := func(collection informer.Collection) follower {
		var names []string
		visit := func(object metav1.Object, _ error) { names = append(names, object.GetName()) }
		require.NoError(c.t, collection.EachFromCache(c.t.Context(), visit, func() { names = nil }))
		assert.Len(c.t, names, len(all))
		assert.NotContains(c.t, names, "gone")

		f := follow(c.t, collection)
		f.expect(all...)
		f.expect("live")
		return f
	}
	const stale = `{"metadata": {"resourceVersion": "1"}, "items": [{"metadata": {"namespace": "large", "name": "gone"}}`
	for problem, cached := range map[string]string{"lags behind": stale + "]}", "breaks off": stale} {
		collection, pages := withCache(cached)
		start(collection)
		assert.Positive(c.t, pages.Load(), "a cache that %s is not believed", problem)
	}
	collection, pages := withCache("")
	f := start(collection)
	assert.Zero(c.t, pages.Load())
	c.put("large/7", "2")
	f.expect("seen large/7 1>2")
}

func testBusyAtTheStart(c cluster) {
	var requests atomic.Int32
	follow(c.t, c.ingresses("busy", c.Addr, func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if requests.Add(1) <= 3 {
				return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody, Request: r}, nil
			}
			return next.RoundTrip(r)
		})
	})).expect("live")
}

// trickle is a body that arrives 64 bytes at a time.
type trickle struct{ io.ReadCloser }

func (t trickle) Read(p []byte) (int, error) {
	time.Sleep(20 * time.Millisecond)
	return t.ReadCloser.Read(p[:min(len(p), 64)])
}

// The listing takes about twice the timeout.
func testSlowLink(c cluster) {
	large := apiserver.Ingress{ID: "slow/a", Annotations: map[string]string{"note": strings.Repeat("x", 20_000)}}
	require.NoError(c.t, c.Put(c.t.Context(), large))
	collection := c.ingresses("slow", c.Addr, func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(r)
			if err == nil {
				response.Body = trickle{response.Body}
			}
			return response, err
		})
	})
	collection.Timeout = 3 * time.Second
	follow(c.t, collection).expect("live", "found slow/a >")
}

func testMissingResource(c cluster) {
	collection := c.ingresses("", c.Addr, nil)
	collection.Group = "absent.test"
	assert.Regexp(c.t, "cannot list ingresses.absent.test at .* install its CRD, with version v2 or v1", follow(c.t, collection).next())
	assert.True(c.t, apierrors.IsNotFound(collection.Each(c.t.Context(), nil)))
}

func testLostWatchAndRestore(c cluster) {
	relay, err := lab.StartRelay(c.Addr)
	require.NoError(c.t, err)
	c.t.Cleanup(relay.Close)
	c.put("restore/edited", "1")
	c.put("restore/deleted", "1")
	backup, err := c.Backup()
	require.NoError(c.t, err)
	f := follow(c.t, c.ingresses("restore", relay.Addr(), nil))
	f.expect("live", "found restore/edited >1", "found restore/deleted >1")

	relay.Block()
	assert.Contains(c.t, f.next(), "failed: cannot")
	c.put("restore/edited", "2")
	c.delete("restore/deleted")
	c.put("restore/new", "1")
	relay.Restore()
	f.expect("seen restore/edited 1>2", "seen restore/deleted 1>", "seen restore/new >1")

	// A server that starts makes writes of its own, which must not carry it past the version seen.
	for i := range 100 {
		c.put("elsewhere/busy", fmt.Sprint(i))
	}
	c.put("restore/new", "2")
	f.expect("seen restore/new 1>2")
	require.NoError(c.t, c.Restore(backup))
	f.expect("found restore/edited 2>1", "found restore/deleted >1", "found restore/new 2>")
	f.expect("live")
	c.delete("restore/edited")
	f.expect("seen restore/edited 1>")
}
