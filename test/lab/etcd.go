package lab

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Etcd is a single etcd server, without TLS or authentication.
type Etcd struct {
	*Server
	// URL is where clients connect.
	URL string
}

// StartEtcd starts an empty etcd, with any further flags.
func StartEtcd(flags ...string) (*Etcd, error) {
	server, err := NewServer("etcd", nil)
	if err != nil {
		return nil, err
	}
	return launchEtcd(server, flags)
}

// StartRecentEtcd starts an empty etcd that is recent enough for the API server to stream its
// listings, which those of Debian and conda-forge are not. The first call builds it from the
// module in the folder recentetcd.
func StartRecentEtcd(flags ...string) (*Etcd, error) {
	folder, err := goOutput("list", "-f", "{{.Dir}}", "github.com/hostmaster-dns/hostmaster/test/lab")
	if err != nil {
		return nil, err
	}
	program, err := goOutput("-C", filepath.Join(folder, "recentetcd"), "tool", "-n", "server")
	if err != nil {
		return nil, err
	}
	server, err := newServer("etcd", program, nil)
	if err != nil {
		return nil, err
	}
	return launchEtcd(server, flags)
}

func goOutput(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, Tail(stderr.String()))
	}
	return strings.TrimSpace(string(output)), nil
}

func launchEtcd(server *Server, flags []string) (*Etcd, error) {
	url, peer := "http://"+Loopback(Port()), "http://"+Loopback(Port())
	err := server.Launch(Answers(url+"/health"), append([]string{
		"--data-dir=data", "--unsafe-no-fsync", "--quota-backend-bytes=8000000000",
		"--listen-client-urls=" + url, "--advertise-client-urls=" + url,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
	}, flags...)...)
	if err != nil {
		return nil, err
	}
	return &Etcd{Server: server, URL: url}, nil
}
