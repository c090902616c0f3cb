package pihole

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

const (
	authPath = "/api/auth"
	// The API is away while Pi-hole restarts. restartTime bounds the wait for it.
	restartTime = 30 * time.Second
	restartPoll = 250 * time.Millisecond
)

// session makes calls, one at a time, under a single login. Pi-hole extends a session whenever it is used.
type session struct {
	api      *jsonapi.Client
	password string

	mu sync.Mutex
	// id is empty until Pi-hole asks for a login, which one without a password never does.
	id string
	// backBy is when a restart that we caused should be over.
	backBy time.Time
}

// do makes a call, and logs in if there is no session or it has expired.
func (s *session) do(ctx context.Context, call jsonapi.Call) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.send(ctx, call)
	if jsonapi.StatusOf(err) != http.StatusUnauthorized {
		return err
	}
	s.id = ""
	if err := s.logIn(ctx); err != nil {
		return err
	}
	return s.send(ctx, call)
}

// expectRestart has the next calls wait for the API to return.
func (s *session) expectRestart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backBy = time.Now().Add(restartTime)
}

// send repeats a call for as long as a restart explains why it gets no answer.
func (s *session) send(ctx context.Context, call jsonapi.Call) error {
	if s.id != "" {
		call.Header = http.Header{"X-Ftl-Sid": {s.id}}
		call.Secret = s.id
	}
	for {
		err := s.api.Do(ctx, call)
		status := jsonapi.StatusOf(err)
		away := err != nil && (status == 0 || status >= http.StatusBadGateway)
		if !away || time.Now().After(s.backBy) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(restartPoll):
		}
	}
}

func (s *session) logIn(ctx context.Context) error {
	if s.password == "" {
		return provider.Denied(errors.New("this Pi-hole asks for a password, and none was given"))
	}
	var reply struct{ Session struct{ SID string } }
	err := s.send(ctx, jsonapi.Call{
		Method: http.MethodPost, Path: authPath, Body: map[string]string{"password": s.password},
		Read: func(_ http.Header, body *jsonapi.Reply) error { return body.Decode(&reply) },
	})
	switch jsonapi.StatusOf(err) {
	case http.StatusUnauthorized:
		return provider.Denied(errors.New("this Pi-hole refuses the password"))
	case http.StatusBadRequest:
		return provider.Denied(fmt.Errorf("cannot log in; with two-factor authentication, use an application password: %w", err))
	}
	s.id = reply.Session.SID
	return err
}

func (s *session) logOut(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id == "" {
		return nil
	}
	err := s.send(ctx, jsonapi.Call{Method: http.MethodDelete, Path: authPath})
	s.id = ""
	if jsonapi.StatusOf(err) == http.StatusUnauthorized {
		return nil // It had expired.
	}
	return err
}
