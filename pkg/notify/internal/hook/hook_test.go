package hook

import (
	"net/http"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// The token, gitHubSHA256 and bitbucketSHA256 are the examples that GitHub and Atlassian publish.
const (
	token           = "It's a Secret to Everybody"
	gitHubBody      = "Hello, World!"
	gitHubSHA256    = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	gitHubSHA1      = "sha1=01dc10d0c83e72ed246219cdd91669667fe2ca59"
	gitHubSHA512    = "sha512=11ed355a617e98134e842012a7944ccf59c10256cb182357bd7e3a42013ff07c376f8c14cf5cc1923da20b51d64256b2fb8ebbf100aa67a61326f61fea8111bc"
	bitbucketBody   = "Hello World!"
	bitbucketSHA256 = "sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9"
)

func request(body string, headers ...string) Request {
	r := Request{Header: http.Header{}, Body: []byte(body)}
	for i := 1; i < len(headers); i += 2 {
		r.Header.Set(headers[i-1], headers[i])
	}
	return r
}

func TestVerify(t *testing.T) {
	for i, c := range []struct {
		kind    v1.ReceiverType
		request Request
		refusal string
	}{
		{"generic", request(""), ""},
		{"generic-hmac", request(gitHubBody, "X-Signature", gitHubSHA1), ""},
		{"generic-hmac", request(gitHubBody, "X-Signature", strings.ToUpper(gitHubSHA256)), ""},
		{"generic-hmac", request(gitHubBody, "X-Signature", gitHubSHA512), ""},
		{"generic-hmac", request(gitHubBody+"\n", "X-Signature", gitHubSHA256), "is not the body's HMAC"},
		{"generic-hmac", request(gitHubBody, "X-Signature", gitHubSHA256[:17]), "is not the body's HMAC"},
		{"generic-hmac", request(gitHubBody, "X-Signature", "sha256="), "is not the body's HMAC"},
		{"generic-hmac", request(gitHubBody, "X-Signature", gitHubSHA256[7:]), "X-Signature must be sha256="},
		{"generic-hmac", request(gitHubBody), "X-Signature must be"},
		{"github", request(gitHubBody, "X-Hub-Signature-256", gitHubSHA256, "X-GitHub-Event", "push"), ""},
		{"github", request(gitHubBody, "X-Hub-Signature", gitHubSHA1, "X-GitHub-Event", "push"), ""},
		{"github", request(gitHubBody, "X-Hub-Signature-256", bitbucketSHA256, "X-Hub-Signature", gitHubSHA1), "X-Hub-Signature-256 is not"},
		{"github", request(gitHubBody, "X-Hub-Signature-256", gitHubSHA256, "X-GitHub-Event", "ping"), "not among"},
		{"gitlab", request("", "X-Gitlab-Token", token, "X-Gitlab-Event", "Push Hook"), ""},
		{"gitlab", request("", "X-Gitlab-Token", token, "X-Gitlab-Event", "Tag Push Hook"), "not among"},
		{"gitlab", request("", "X-Gitlab-Token", token[:4], "X-Gitlab-Event", "Push Hook"), "X-Gitlab-Token is not"},
		{"bitbucket", request(bitbucketBody, "X-Hub-Signature", bitbucketSHA256, "X-Event-Key", "repo:refs_changed"), ""},
		{"bitbucket", request(bitbucketBody, "X-Hub-Signature", bitbucketSHA256), "not among"},
		{"bitbucket", request(gitHubBody, "X-Hub-Signature", bitbucketSHA256, "X-Event-Key", "repo:refs_changed"), "is not"},
	} {
		spec := &v1.ReceiverSpec{Type: c.kind, Events: []string{"PUSH", "push hook", "repo:refs_changed"}}
		if err := c.request.Verify(spec, token); c.refusal == "" {
			assert.NoError(t, err, i)
		} else {
			assert.ErrorContains(t, err, c.refusal, i)
		}
		assert.ErrorContains(t, c.request.Verify(spec, ""), "no token")
	}
	assert.NoError(t, request("", "X-Gitlab-Token", token).Verify(&v1.ReceiverSpec{Type: "gitlab"}, token), "no events admits all")
}

func TestUnique(t *testing.T) {
	assert.True(t, request("{}").Unique("github"))
	assert.True(t, request("{}").Unique("bitbucket"))
	assert.True(t, request(`{"nonce": 1}`).Unique("generic-hmac"))
	assert.True(t, request("\ufeff"+`{"nonce": 1}`).Unique("generic-hmac"))
	assert.False(t, request("{}").Unique("generic-hmac"))
	assert.False(t, request(`{"nonce": 1}`).Unique("generic"))
}

func TestPayload(t *testing.T) {
	const text, form = `{"ref": "a+b"}`, "application/x-www-form-urlencoded"
	for _, r := range []Request{
		request(text), request("\ufeff"+text+"\r\n", "Content-Type", "application/json; charset=utf-8"),
		request(text, "Content-Type", form), request("payload="+url.QueryEscape(text), "Content-Type", form),
	} {
		payload, err := r.Payload()
		require.NoError(t, err)
		assert.Equal(t, map[string]any{"ref": "a+b"}, payload)
	}
	for _, r := range []Request{request("", "Content-Type", "application/json"), request("words", "Content-Type", "text/plain")} {
		payload, err := r.Payload()
		require.NoError(t, err)
		assert.Equal(t, map[string]any{}, payload)
	}
	_, err := request("{", "Content-Type", "application/json").Payload()
	assert.Error(t, err)
}

func admits(t *testing.T, expression, body string) (bool, error) {
	filter, err := new(Compiler).Compile(expression)
	require.NoError(t, err)
	payload, err := request(body).Payload()
	require.NoError(t, err)
	return filter.Admits(t.Context(), &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "web", Labels: map[string]string{"a": "b"}}}, payload)
}

func TestFilters(t *testing.T) {
	for expression, want := range map[string]bool{
		" \n":                                                true,
		"res.metadata.name == req.app":                       false,
		"res.metadata.labels['a'] == 'b'":                    true,
		"has(res.metadata.annotations)":                      false,
		"req.app.lowerAscii() == 'web'":                      true,
		"req.app.replace('E', 'A', 1) == 'WAB'":              true,
		"req.tags.join('-') + req.tags.join() == 'x-yxy'":    true,
		"'%s!'.format([req.app]) == 'WEB!'":                  true,
		"req.app.matches('^W.B$') && !matches(req.app, 'x')": true,
		"req.app.split('E') == ['W', 'B']":                   true,
		"sets.contains(req.tags, ['x'])":                     true,
		"base64.encode(b'a') == 'YQ=='":                      true,
		"req.count > 1 && req.?none.orValue(true)":           true,
	} {
		got, err := admits(t, expression, `{"app": "WEB", "tags": ["x", "y"], "count": 2}`)
		require.NoError(t, err, expression)
		assert.Equal(t, want, got, expression)
	}
	_, err := admits(t, "req.app", `{"app": "web"}`)
	assert.ErrorContains(t, err, "must be a bool")
}

func TestTheDifferentFiltersOfAReceiverAreLimited(t *testing.T) {
	var compiler Compiler
	for i := range 2 * maxFilters {
		_, err := compiler.Compile("req.n == " + strconv.Itoa(i%maxFilters))
		require.NoError(t, err)
	}
	_, err := compiler.Compile("true")
	assert.ErrorContains(t, err, "250 different filters")
}

func TestACostlyFilterIsStopped(t *testing.T) {
	body := `{"n": [` + strings.Repeat("1,", 999) + `1], "s": "` + strings.Repeat("a", 30_000) + `"}`
	for _, expression := range []string{
		"req.n.all(a, req.n.all(b, req.n.all(c, a == c)))",
		"'%s'.format([[req.n.map(a, req.s)].map(all, req.n.map(b, all))]).size() > 0",
		"req.s.replace('a', req.s).size() > 0",
		"(req.s + req.s).replace('a', 'aaaaaaaaaa').split('').size() > 0",
		"'a'.matches('" + strings.Repeat(".{1000}", 1000) + "')",
		"req.s.split('').join(req.s).size() > 0",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		admitted, err := admits(t, expression, body)
		runtime.ReadMemStats(&after)
		require.ErrorIs(t, err, ErrTooCostly, expression)
		assert.False(t, admitted)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(400<<20), "it was stopped only after the harm: %s", expression)
	}
}
