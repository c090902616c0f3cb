// Package hook checks an incoming webhook: who sent it, and which objects it is meant for.
package hook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"net/http"
	"net/url"
	"slices"
	"strings"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

const byteOrderMark = "\ufeff"

// Path returns the path at which a Receiver with this token is served.
func Path(receiver *v1.Receiver, token string) string {
	sum := sha256.Sum256([]byte(token + receiver.Name + receiver.Namespace))
	return "/hook/" + hex.EncodeToString(sum[:])
}

// Request is a webhook as it arrived.
type Request struct {
	Header http.Header
	Body   []byte
}

// Verify checks the sender and the event's name. Its error quotes nothing of the request.
func (r Request) Verify(spec *v1.ReceiverSpec, token string) error {
	if token == "" {
		return errors.New("the Receiver has no token")
	}
	var eventHeader string
	var err error
	switch spec.Type {
	case v1.ReceiverGeneric:
		return nil
	case v1.ReceiverGenericHMAC:
		return r.verifySignature("X-Signature", token)
	case v1.ReceiverGitHub:
		eventHeader = "X-GitHub-Event"
		err = r.verifyHubSignature(token)
	case v1.ReceiverBitbucket:
		eventHeader = "X-Event-Key"
		err = r.verifyHubSignature(token)
	case v1.ReceiverGitLab:
		eventHeader = "X-Gitlab-Event"
		err = r.verifyToken("X-Gitlab-Token", token)
	default:
		return fmt.Errorf("the type %q is unknown", spec.Type)
	}
	listed := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), r.Header.Get(eventHeader)) }
	if err == nil && len(spec.Events) > 0 && !slices.ContainsFunc(spec.Events, listed) {
		return fmt.Errorf("the event in %s is not among the Receiver's events", eventHeader)
	}
	return err
}

// verifyToken compares digests, so that the time taken does not give away even the length.
func (r Request) verifyToken(header, token string) error {
	got, want := sha256.Sum256([]byte(r.Header.Get(header))), sha256.Sum256([]byte(token))
	if !hmac.Equal(got[:], want[:]) {
		return fmt.Errorf("%s is not the Receiver's token", header)
	}
	return nil
}

func (r Request) verifyHubSignature(token string) error {
	if r.Header.Get("X-Hub-Signature-256") != "" {
		return r.verifySignature("X-Hub-Signature-256", token)
	}
	return r.verifySignature("X-Hub-Signature", token)
}

func (r Request) verifySignature(header, token string) error {
	algorithm, digits, _ := strings.Cut(strings.ToLower(r.Header.Get(header)), "=")
	newHash := map[string]func() hash.Hash{"sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}[algorithm]
	signature, err := hex.DecodeString(strings.TrimSpace(digits))
	if newHash == nil || err != nil {
		return fmt.Errorf("%s must be sha256=, sha512= or sha1= and the body's HMAC in hexadecimal", header)
	}
	mac := hmac.New(newHash, []byte(token))
	mac.Write(r.Body)
	if !hmac.Equal(signature, mac.Sum(nil)) {
		return fmt.Errorf("%s is not the body's HMAC under the Receiver's token", header)
	}
	return nil
}

// Unique reports whether the body is signed and is never sent twice, so that a second copy is a
// replay. Delivery IDs in headers cannot be used, since headers are not signed. A generic-hmac sender
// may post the same body each time, so its body is unique only if it has a member called nonce.
func (r Request) Unique(kind v1.ReceiverType) bool {
	if kind == v1.ReceiverGenericHMAC {
		var body struct {
			Nonce json.RawMessage `json:"nonce"`
		}
		return json.Unmarshal(bytes.TrimPrefix(r.Body, []byte(byteOrderMark)), &body) == nil && body.Nonce != nil
	}
	return kind == v1.ReceiverGitHub || kind == v1.ReceiverBitbucket
}

// Payload is the value of req in a filter: JSON as it decodes.
type Payload any

// JSON returns the part of the body that should be JSON, which GitHub may wrap in a form.
func (r Request) JSON() []byte {
	text := r.Body
	if strings.HasPrefix(r.contentType(), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(text)) // It may not be a form: curl sends JSON with this type by default.
		if payload := form.Get("payload"); payload != "" {
			text = []byte(payload)
		}
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark))
}

func (r Request) contentType() string { return strings.ToLower(r.Header.Get("Content-Type")) }

// Payload decodes [Request.JSON]. It is an empty object if the body neither is JSON nor claims to be.
func (r Request) Payload() (Payload, error) {
	text := r.JSON()
	var payload Payload
	err := json.Unmarshal(text, &payload)
	if err != nil && strings.Contains(r.contentType(), "json") && len(bytes.TrimSpace(text)) > 0 {
		return nil, errors.New("the body is not JSON")
	}
	if payload == nil {
		payload = map[string]any{}
	}
	return payload, nil
}
