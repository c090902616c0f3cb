package listwatch

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptrace"
	"net/url"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// connectTimeout is shorter than client-go's own, so that a wrong address is said in good time.
	connectTimeout = 8 * time.Second
	bufferSize     = 128 << 10
)

var errCutShort = errors.New("the answer broke off")

// stream is the body of an answer, which fails if the server falls silent.
type stream struct {
	*bufio.Reader
	close func()
	// scratch holds the protobuf message that was read last.
	scratch []byte
	// json is set once the answer has turned out to be JSON.
	json *json.Decoder
	// pause is the wait for more to arrive after a read that found little. It is for listings, in
	// which answering each small frame with a window update costs both ends more than the wait.
	pause time.Duration
}

// open sends a request. The answer must begin within timeout, and never pause for longer than silence.
func open(ctx context.Context, request *rest.Request, timeout, silence time.Duration) (*stream, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	connecting := time.AfterFunc(connectTimeout, func() { cancel(fmt.Errorf("no connection within %s", connectTimeout)) })
	connecting.Stop() // it starts with the dialling, after a credential plugin has taken its time
	defer connecting.Stop()
	waiting := time.AfterFunc(timeout, func() { cancel(errors.New("the server does not answer")) })
	defer waiting.Stop()

	body, err := request.Stream(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Reset(connectTimeout) },
		GotConn: func(httptrace.GotConnInfo) { connecting.Stop() },
	}))
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if urlErr, ok := errors.AsType[*url.Error](err); ok {
			err = urlErr.Err // without the long query
		}
		cancel(nil)
		return nil, err
	}
	s := &stream{close: func() {
		cancel(nil)
		_ = body.Close()
	}}
	drained := false
	read := readerFunc(func(p []byte) (int, error) {
		if drained {
			time.Sleep(s.pause)
		}
		waiting.Reset(silence)
		defer waiting.Stop()
		n, err := body.Read(p)
		if drained = n < bufferSize/8; err != nil && !errors.Is(err, io.EOF) {
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			err = fmt.Errorf("%w: %w", errCutShort, err)
		}
		return n, err
	})
	s.Reader = bufio.NewReaderSize(read, bufferSize)
	return s, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
