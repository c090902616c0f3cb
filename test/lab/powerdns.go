package lab

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// PowerDNSKey opens the API of a [PowerDNS]. It guards nothing real.
const PowerDNSKey = "only-for-throwaway-servers"

// powerDNSSchema is where Debian's pdns-backend-sqlite3 has it.
const powerDNSSchema = "/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql"

// PowerDNS is an authoritative server on SQLite, with its API on and its caches off.
type PowerDNS struct {
	*Server
	// URL is that of the API, and Addr answers DNS.
	URL, Addr string
}

// StartPowerDNS starts a server with these zones, made through its API.
func StartPowerDNS(zones ...string) (*PowerDNS, error) {
	server, err := NewServer("pdns_server", map[string]string{"pdns.conf": ""})
	if err != nil {
		return nil, err
	}
	web := Port()
	p := &PowerDNS{Server: server, URL: "http://" + Loopback(web), Addr: Loopback(Port())}
	err = server.Run("sqlite3", server.Path("zones.db"), ".read "+powerDNSSchema)
	if err == nil {
		err = server.Launch(func() error { _, err := p.Call(http.MethodGet, "/zones", ""); return err },
			"--config-dir=.", "--socket-dir=.", "--daemon=no", "--guardian=no", "--disable-syslog", "--security-poll-suffix=",
			"--launch=gsqlite3", "--gsqlite3-database=zones.db", "--gsqlite3-pragma-synchronous=0", "--local-address="+p.Addr,
			"--cache-ttl=0", "--query-cache-ttl=0", "--negquery-cache-ttl=0", "--distributor-threads=1", "--dname-processing=yes",
			"--api=yes", "--api-key="+PowerDNSKey, "--webserver-address=127.0.0.1", "--webserver-port="+strconv.Itoa(web))
	}
	for i := 0; err == nil && i < len(zones); i++ {
		_, err = p.Call(http.MethodPost, "/zones", fmt.Sprintf(`{"name":"%s.","kind":"Native","nameservers":["ns.invalid."]}`, zones[i]))
	}
	if err != nil {
		server.Close()
		return nil, err
	}
	return p, nil
}

// Flags returns the flags that make Hostmaster publish in all the server's zones.
func (p *PowerDNS) Flags() []string {
	return []string{"--provider=pdns", "--pdns-server=" + p.URL, "--pdns-api-key=" + PowerDNSKey}
}

// Call sends JSON to a path such as /zones, and returns the reply.
func (p *PowerDNS) Call(method, path, body string) (string, error) {
	request, err := http.NewRequest(method, p.URL+"/api/v1/servers/localhost"+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("X-API-Key", PowerDNSKey)
	request.Close = true
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reply)
	}
	return string(reply), err
}
