// Package pihole stands in for the sessions and local records of Pi-hole v6's API.
package pihole

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// The names of the two lists.
const (
	Hosts  = "hosts"
	CNAMEs = "cnameRecords"
)

// Pi-hole's default limits.
const (
	maxSessions    = 16
	sessionTimeout = 30 * time.Minute
	maxBody        = 64 << 10
)

// Server is one Pi-hole. Set its fields before the first request.
type Server struct {
	// Password is empty for a Pi-hole that asks for none.
	Password string
	// RestartTime is how long a proxy answers 502 after a restart.
	RestartTime time.Duration

	mu       sync.Mutex
	lists    map[string][]string
	sessions map[string]time.Time
	counts   Counts
	backAt   time.Time
}

// Counts say what has happened to a server.
type Counts struct{ Logins, Logouts, Writes, Restarts int }

// New returns a Pi-hole without records.
func New(password string) *Server {
	return &Server{Password: password, lists: map[string][]string{Hosts: {}, CNAMEs: {}}, sessions: map[string]time.Time{}}
}

// Add appends entries to a list, as someone does by hand.
func (s *Server) Add(list string, entries ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lists[list] = append(s.lists[list], entries...)
}

// Entries returns a list.
func (s *Server) Entries(list string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lists[list])
}

// Counts returns the totals so far.
func (s *Server) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.sessions, func(_ string, until time.Time) bool { return time.Now().After(until) })
	id := r.Header.Get("X-FTL-SID")
	route := r.Method + " " + r.URL.Path
	switch {
	case time.Now().Before(s.backAt):
		w.WriteHeader(http.StatusBadGateway)
	case route == "POST /api/auth":
		s.logIn(w, r)
	case !s.admit(id):
		refuse(w, http.StatusUnauthorized, "Unauthorized")
	case route == "DELETE /api/auth":
		delete(s.sessions, id)
		s.counts.Logouts++
		w.WriteHeader(http.StatusNoContent)
	case route == "GET /api/config/dns":
		reply(w, http.StatusOK, map[string]any{"config": map[string]any{"dns": s.lists}})
	case route == "POST /api/action/restartdns":
		s.restart()
	case route == "PATCH /api/config":
		s.patch(w, r)
	case r.Method == http.MethodPut || r.Method == http.MethodDelete:
		s.editEntry(w, r)
	default:
		refuse(w, http.StatusNotFound, "Not found")
	}
}

// admit reports whether a request may go on, and extends its session.
func (s *Server) admit(id string) bool {
	_, known := s.sessions[id]
	if known {
		s.sessions[id] = time.Now().Add(sessionTimeout)
	}
	return known || s.Password == ""
}

func (s *Server) logIn(w http.ResponseWriter, r *http.Request) {
	var body struct{ Password string }
	switch {
	case json.NewDecoder(r.Body).Decode(&body) != nil:
		refuse(w, http.StatusBadRequest, "No password found in JSON payload")
	case body.Password != s.Password:
		reply(w, http.StatusUnauthorized, map[string]any{"session": map[string]any{"valid": false, "sid": nil}})
	case len(s.sessions) >= maxSessions:
		refuse(w, http.StatusTooManyRequests, "API seats exceeded")
	default:
		id := rand.Text()
		s.sessions[id] = time.Now().Add(sessionTimeout)
		s.counts.Logins++
		reply(w, http.StatusOK, map[string]any{"session": map[string]any{"valid": true, "sid": id, "validity": sessionTimeout.Seconds()}})
	}
}

func (s *Server) patch(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Config struct{ DNS map[string][]string }
	}
	if json.NewDecoder(io.LimitReader(r.Body, maxBody)).Decode(&body) != nil {
		refuse(w, http.StatusBadRequest, "Invalid request body data")
		return
	}
	s.store(w, r, body.Config.DNS, http.StatusOK)
}

func (s *Server) editEntry(w http.ResponseWriter, r *http.Request) {
	list, entry, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/api/config/dns/"), "/")
	entries := slices.Clone(s.lists[list])
	i := slices.Index(entries, entry)
	switch {
	case entries == nil || strings.Contains(entry, "/") || r.Method == http.MethodDelete && i < 0:
		reply(w, http.StatusNotFound, struct{}{})
	case r.Method == http.MethodDelete:
		s.store(w, r, map[string][]string{list: slices.Delete(entries, i, i+1)}, http.StatusNoContent)
	case i >= 0:
		refuse(w, http.StatusBadRequest, "Item already present")
	default:
		s.store(w, r, map[string][]string{list: append(entries, entry)}, http.StatusCreated)
	}
}

func (s *Server) store(w http.ResponseWriter, r *http.Request, lists map[string][]string, status int) {
	if !validHosts(lists[Hosts]) || !validCNAMEs(lists[CNAMEs]) {
		refuse(w, http.StatusBadRequest, "Invalid value")
		return
	}
	maps.Copy(s.lists, lists)
	s.counts.Writes++
	if _, changed := lists[CNAMEs]; changed && r.URL.Query().Get("restart") != "false" {
		s.restart()
	}
	w.WriteHeader(status)
}

func (s *Server) restart() {
	s.counts.Restarts++
	s.backAt = time.Now().Add(s.RestartTime)
}

func validHosts(entries []string) bool {
	for _, entry := range entries {
		line, _, _ := strings.Cut(entry, "#")
		fields := strings.Fields(line)
		if len(fields) < 2 || strings.Contains(line, "*") {
			return false
		}
		if _, err := netip.ParseAddr(fields[0]); err != nil {
			return false
		}
	}
	return true
}

// validCNAMEs also refuses two entries that start with one name, as the resolver does.
func validCNAMEs(entries []string) bool {
	seen := map[string]bool{}
	for _, entry := range entries {
		fields := strings.Split(entry, ",")
		if len(fields) < 2 || slices.Contains(fields, "") || seen[fields[0]] {
			return false
		}
		seen[fields[0]] = true
	}
	return true
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]any{"error": map[string]any{"message": message, "hint": nil}})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have left.
}
