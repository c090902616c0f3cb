package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Server is a program with a folder of its own. It can be stopped and started again on its data.
type Server struct {
	// Dir is the working directory. Close removes it.
	Dir string
	// Args and Env, which adds to this process's environment, are read by each Start.
	Args, Env []string
	// Ready passes once the server answers.
	Ready func() error
	// Process is that of the latest Start.
	*Process

	program string
}

// NewServer finds a program as [Find] does and writes files, by name, into a new folder for it.
func NewServer(tool string, files map[string]string) (*Server, error) {
	program, err := Find(tool)
	if err != nil {
		return nil, err
	}
	return newServer(tool, program, files)
}

func newServer(tool, program string, files map[string]string) (*Server, error) {
	dir, err := os.MkdirTemp("", "lab-"+tool+"-")
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, program: program}
	for name, content := range files {
		if err := os.WriteFile(s.Path(name), []byte(content), 0o600); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Path returns the path of a file in the server's folder.
func (s *Server) Path(name string) string { return filepath.Join(s.Dir, name) }

// Launch is the first Start: it sets Ready and Args, and closes the server if it does not come up.
func (s *Server) Launch(ready func() error, args ...string) error {
	s.Ready, s.Args = ready, args
	err := s.Start()
	if err != nil {
		s.Close()
	}
	return err
}

// Start runs the program and waits until it is ready.
func (s *Server) Start() error {
	cmd := exec.Command(s.program, s.Args...)
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), s.Env...)
	process, err := Spawn(cmd)
	if err != nil {
		return err
	}
	s.Process = process
	err = Await(func() error {
		if s.State() != nil {
			return nil // no use in waiting on
		}
		return s.Ready()
	})
	if state := s.State(); state != nil {
		err = errors.New(state.String())
	}
	if err != nil {
		s.Kill()
		return fmt.Errorf("%s did not start: %w\n%s", filepath.Base(s.program), err, Tail(s.Output()))
	}
	return nil
}

// Run runs another program to its end, with the server's environment.
func (s *Server) Run(tool string, args ...string) error {
	program, err := Find(tool)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	return run(ctx, s.Env, program, args...)
}

// Close kills the server and removes its folder.
func (s *Server) Close() {
	if s.Process != nil {
		s.Kill()
	}
	_ = os.RemoveAll(s.Dir)
}

// Get returns the body at url, and an error unless the status is 200.
func Get(url string) (string, error) {
	client := http.Client{Timeout: 30 * time.Second}
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %.200s", url, response.Status, body)
	}
	return string(body), err
}

// Answers returns a check that passes when url gives status 200.
func Answers(url string) func() error {
	return func() error {
		_, err := Get(url)
		return err
	}
}
