package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

const largestBody = 3 << 20

// staysSmall checks the process's peak memory, which Linux keeps.
func (n *notifier) staysSmall() {
	n.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.PID()))
	require.NoError(n.t, err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(n.t, err)
	n.t.Logf("peak memory: %d MB", kilobytes/1024)
	assert.Less(n.t, kilobytes/1024, 150, "peak memory in MB")
}

// receiveOn declares a Receiver for shop/cart with further fields, and returns its URL.
func (w *notifyWorld) receiveOn(n *notifier, name, fields string) string {
	w.Helper()
	w.put(web("shop/cart", "", ""))
	w.declare("Secret", "shop/key", `stringData: {token: abc}`)
	w.declare("Receiver", "shop/"+name, `spec: {type: gitlab, secretRef: {name: key}, resources: [{kind: Ingress, name: cart}], %s}`, fields)
	return n.receiver + w.reason("receiver/"+name, v1.ReasonSucceeded).WebhookPath
}

// inParallel calls post n times at once, and counts the statuses.
func inParallel(n int, post func(i int) int) map[int]int {
	statuses := make([]int, n)
	var posts sync.WaitGroup
	for i := range n {
		posts.Go(func() { statuses[i] = post(i) })
	}
	posts.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	return counts
}

// postUnfinished sends a request but for its last byte, and returns the status, or zero for none.
func postUnfinished(address string, body []byte) int {
	target, _ := url.Parse(address)
	conn, err := net.Dial("tcp", target.Host)
	if err != nil {
		return 0
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(lab.Patience))
	go func() {
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: notify\r\nContent-Length: %d\r\n\r\n", target.Path, len(body))
		_, _ = conn.Write(body[1:]) // A refusal cuts this short.
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestNotifyRefusesLargePatterns(t *testing.T) {
	w := onNotify(t)
	w.alertOn("shop")
	declare := func(id string, patterns ...string) {
		list, err := json.Marshal(patterns)
		require.NoError(t, err)
		w.declare("Alert", id, `spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: cart}], exclusionList: %s}`, list)
	}
	declare("shop/large", slices.Repeat([]string{strings.Repeat(".{1000}", 290)}, 32)...)
	for _, id := range numbered(100, "shop/largest#") {
		declare(id, strings.Repeat(".{1000}", 24), `^\pL{1,300}$`)
	}
	n := w.startNotify()
	n.staysSmall()
	require.False(t, t.Failed())
	assert.Contains(t, w.reason("alert/large", v1.ReasonInvalidRegexp).Ready.Message, "25000 steps")
	w.emit(n, "shop/cart", "it is down")
	_, err := w.inbox.Await(101, "it is down")
	require.NoError(t, err)
	n.staysSmall()
}

func TestNotifyRefusesUnfinishedPosts(t *testing.T) {
	body := make([]byte, largestBody)
	for _, c := range []struct {
		name    string
		url     func(w *notifyWorld, n *notifier) string
		refusal int
		// admitted is how many may wait for their last byte.
		admitted int
	}{
		{"UnknownPath", func(_ *notifyWorld, n *notifier) string { return n.receiver + "/hook/none" }, http.StatusNotFound, 0},
		{"KnownPath", func(w *notifyWorld, n *notifier) string { return w.receiveOn(n, "in", "") }, http.StatusServiceUnavailable, 4},
		{"Events", func(_ *notifyWorld, n *notifier) string { return n.events + "/" }, http.StatusServiceUnavailable, 7},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := onNotify(t)
			n := w.startNotify()
			address, ordinary := c.url(w, n), w.receiveOn(n, "in", "")
			var once sync.Once
			statuses := inParallel(200, func(int) int {
				status := postUnfinished(address, body)
				once.Do(func() { // The first refusal shows that the limit is reached.
					assert.Equal(t, http.StatusAccepted, w.emit(n, "shop/cart", "down"))
					assert.Equal(t, http.StatusOK, w.post(ordinary, "{}", "X-Gitlab-Token", "abc"))
				})
				return status
			})
			assert.GreaterOrEqual(t, statuses[c.refusal], 200-c.admitted, statuses)
			n.staysSmall()
		})
	}
}

func TestNotifyTakesItsLargestInputs(t *testing.T) {
	w := onNotify(t)
	w.declare("Provider", "shop/out", `spec: {type: generic, address: %q}`, w.inbox.URL)
	w.declare("Alert", "shop/all", `spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*"}]}`)
	n := w.startNotify()
	var hooks []string
	for _, name := range numbered(4, "in#") {
		hooks = append(hooks, w.receiveOn(n, name, `resourceFilter: "req.parts.size() > 0 && (req.text + req.text).size() > 0"`))
	}
	webhook := func(objects int) string {
		start := `{"parts": [` + strings.Repeat(`{"a":0},`, objects) + `0], "text": "`
		return start + strings.Repeat("x", largestBody-len(start)-2) + `"}`
	}
	largestWebhook := webhook(21_000)
	largestEvent := `{"otherNames": [` + strings.Repeat(`"a",`, 250_000) + `"a"],` + notifylab.Event(w.real("shop/cart"), strings.Repeat("x", 2<<20))[1:]

	assert.Equal(t, http.StatusRequestEntityTooLarge, w.post(hooks[0], webhook(300_000), "X-Gitlab-Token", "abc"))
	assert.Equal(t, http.StatusRequestEntityTooLarge, w.post(n.events, `{"otherNames": [`+strings.Repeat(`"",`, 1_000_000)+`""]}`))
	assert.Equal(t, http.StatusOK, w.post(hooks[0], largestWebhook, "X-Gitlab-Token", "abc"))
	assert.Equal(t, http.StatusAccepted, w.post(n.events, largestEvent))
	n.staysSmall()

	statuses := inParallel(16, func(i int) (status int) {
		address, body := n.events, largestEvent
		if i%2 == 0 {
			address, body = hooks[i/2%len(hooks)], largestWebhook
		}
		// A refusal may close the connection under the sender, who then sends it again.
		_ = lab.Await(func() (err error) {
			status, err = notifylab.Post(t.Context(), address, body, "X-Gitlab-Token", "abc")
			if status == http.StatusServiceUnavailable {
				return fmt.Errorf("status %d", status)
			}
			return err
		})
		return status
	})
	assert.Equal(t, map[int]int{http.StatusOK: 8, http.StatusTooManyRequests: 8}, statuses)
	n.staysSmall()
}
