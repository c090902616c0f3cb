package lab

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Moto is an emulator of AWS. It takes any credentials.
type Moto struct {
	*Server
	// URL is the endpoint of all its services.
	URL string

	front *httptest.Server
}

// StartMoto starts moto without any zones.
func StartMoto() (*Moto, error) {
	server, err := NewServer("moto_server", nil)
	if err != nil {
		return nil, err
	}
	port := Port()
	target := &url.URL{Scheme: "http", Host: Loopback(port)}
	if err := server.Launch(Answers(target.String()+"/moto-api/"), "--host=127.0.0.1", "--port="+strconv.Itoa(port)); err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(withUpserts(body)))
		proxy.ServeHTTP(w, r)
	}))
	return &Moto{Server: server, URL: front.URL, front: front}, nil
}

// Close stops moto and removes its folder.
func (m *Moto) Close() {
	m.front.Close()
	m.Server.Close()
}

var changeElement = regexp.MustCompile(`(?s)<Change>.*?</Change>`)

// withUpserts turns each CREATE of a set that the batch deletes into an UPSERT, which is as long.
// Route 53 takes such a batch, but moto checks a CREATE against past changes and not against the zone.
func withUpserts(batch []byte) []byte {
	type key struct{ Name, Type, SetIdentifier string }
	deleted := map[key]bool{}
	return changeElement.ReplaceAllFunc(batch, func(element []byte) []byte {
		var change struct {
			Action string
			Set    key `xml:"ResourceRecordSet"`
		}
		if xml.Unmarshal(element, &change) != nil {
			return element
		}
		change.Set.Name = strings.TrimSuffix(strings.ReplaceAll(change.Set.Name, `\052`, "*"), ".")
		if change.Action == "CREATE" && deleted[change.Set] {
			return bytes.Replace(element, []byte("<Action>CREATE"), []byte("<Action>UPSERT"), 1)
		}
		deleted[change.Set] = change.Action == "DELETE"
		return element
	})
}

// Route53 sends a request to a path below /2013-04-01/hostedzone. It is a POST of in, as XML, or a
// GET if in is nil. The answer is decoded into out.
func (m *Moto) Route53(below string, in, out any) error {
	method, body := http.MethodGet, []byte(nil)
	if in != nil {
		var err error
		if body, err = xml.Marshal(in); err != nil {
			return err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, m.URL+"/2013-04-01/hostedzone"+below, bytes.NewReader(body))
	if err != nil {
		return err
	}
	// The scope of the signature tells moto which service is meant.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=lab/20260101/us-east-1/route53/aws4_request, Signature=0")
	request.Header.Set("Content-Type", "text/xml")
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		text, _ := io.ReadAll(response.Body)
		return fmt.Errorf("moto: %s: %s", response.Status, text)
	}
	return xml.NewDecoder(response.Body).Decode(out)
}

// AddZone creates a public hosted zone in Route 53 and returns its ID.
func (m *Moto) AddZone(name string) (string, error) {
	type CreateHostedZoneRequest struct{ Name, CallerReference string }
	var created struct {
		ID string `xml:"HostedZone>Id"`
	}
	err := m.Route53("", CreateHostedZoneRequest{Name: name, CallerReference: name}, &created)
	return path.Base(created.ID), err
}
