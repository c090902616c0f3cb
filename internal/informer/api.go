package informer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// connectTimeout is shorter than client-go's own, so that a wrong address is reported soon.
const connectTimeout = 8 * time.Second

var errCutShort = errors.New("the answer broke off")

// api makes the requests for one collection.
type api struct {
	Collection
	codec codec
	// served is the index of the version that the server answered last.
	served atomic.Int32
}

func newAPI(c Collection) *api {
	c.Timeout = cmp.Or(max(0, c.Timeout), 30*time.Second)
	return &api{Collection: c, codec: newCodec(c)}
}

// open sends a request. One that starts afresh tries each version, and one that continues a listing
// or a watch keeps to the version of that.
func (a *api) open(ctx context.Context, options metav1.ListOptions) (answer *body, err error) {
	if options.Continue != "" || options.ResourceVersion != "" {
		return a.send(ctx, a.request(a.Versions[a.served.Load()], options))
	}
	for i, version := range a.Versions {
		answer, err = a.send(ctx, a.request(version, options))
		if err == nil {
			a.served.Store(int32(i))
		}
		if !apierrors.IsNotFound(err) {
			break
		}
	}
	return answer, err
}

func (a *api) request(version string, options metav1.ListOptions) *rest.Request {
	root := "/apis/" + a.Group + "/" + version
	if a.Group == "" {
		root = "/api/" + version
	}
	// The requests of one collection come one after another, so the client's rate limit, which is
	// there for bursts, would only slow down a listing.
	return a.Client.Get().AbsPath(root).NamespaceIfScoped(a.Namespace, a.Namespace != "").Resource(a.Plural).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, schema.GroupVersion{Version: "v1"}).
		SetHeader("Accept", a.accept(options.Watch)).Throttle(nil).MaxRetries(0)
}

func (a *api) accept(watch bool) string {
	switch {
	case a.MetadataOnly && watch:
		return runtime.ContentTypeJSON + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	case a.MetadataOnly:
		return runtime.ContentTypeJSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
	case a.BuiltIn:
		return runtime.ContentTypeProtobuf + ", " + runtime.ContentTypeJSON
	}
	return runtime.ContentTypeJSON
}

func (a *api) send(ctx context.Context, request *rest.Request) (*body, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	answer := &body{cancel: cancel, cause: func() error { return context.Cause(ctx) }, silence: a.Timeout}
	answer.timer = time.AfterFunc(a.Timeout, func() { cancel(errors.New("the server does not answer")) })
	defer answer.timer.Stop()

	// This timer starts with the dialling, after a credential plugin has taken its time.
	connecting := time.AfterFunc(connectTimeout, func() { cancel(fmt.Errorf("no connection within %s", connectTimeout)) })
	connecting.Stop()
	defer connecting.Stop()
	var err error
	answer.stream, err = request.Stream(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Reset(connectTimeout) },
		GotConn: func(httptrace.GotConnInfo) { connecting.Stop() },
	}))
	if err != nil {
		if withQuery, ok := errors.AsType[*url.Error](err); ok {
			err = withQuery.Err
		}
		err = cmp.Or(answer.cause(), err)
		cancel(nil)
		return nil, err
	}
	return answer, nil
}

// describe adds the verb, the resource and the server to err, and what to do about it.
func (a *api) describe(verb string, err error) error {
	what := a.String()
	if a.Namespace != "" {
		what += " in namespace " + a.Namespace
	}
	server := a.Client.Get().URL()
	failed := fmt.Sprintf("cannot %s %s at %s://%s", verb, what, server.Scheme, server.Host)
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%s: %w; install its CRD, with version %s", failed, err, strings.Join(a.Versions, " or "))
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%s: %w; grant the RBAC permissions list and watch", failed, err)
	}
	return fmt.Errorf("%s: %w", failed, err)
}

// body is an answer whose reading fails if the server stays silent for too long.
type body struct {
	stream  io.ReadCloser
	silence time.Duration
	timer   *time.Timer
	cancel  context.CancelCauseFunc
	cause   func() error
}

func (b *body) Read(p []byte) (int, error) {
	b.timer.Reset(b.silence)
	n, err := b.stream.Read(p)
	b.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errCutShort, cmp.Or(b.cause(), err))
	}
	return n, err
}

func (b *body) Close() error {
	defer b.cancel(nil)
	return b.stream.Close()
}

// versionNumber returns a resource version as a number, or 0 if it is none.
func versionNumber(version string) uint64 {
	number, _ := strconv.ParseUint(version, 10, 64)
	return number
}
