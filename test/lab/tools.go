// Package lab runs real servers on loopback for tests and benchmarks. It finds each program or
// installs it, so a test never has to skip. Package apiserver adds Kubernetes.
//
// Nothing here needs a [testing.T]. Whoever starts a server closes it.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// origin names the packages that hold a program: Debian's or conda-forge's.
type origin struct{ debian, conda string }

func originOf(tool string) (origin, bool) {
	const kerberos = "krb5-kdc krb5-admin-server"
	from, ok := map[string]origin{
		"kube-apiserver":  {conda: "kubernetes-server=1.34"},
		"kubectl":         {conda: "kubernetes-client=1.34"},
		"etcd":            {conda: "etcd"},
		"helm":            {conda: "kubernetes-helm"},
		"coredns":         {conda: "coredns"},
		"golangci-lint":   {conda: "golangci-lint=2.12"},
		"moto_server":     {conda: "moto=5 flask flask-cors"},
		"named":           {debian: "bind9"},
		"named-checkconf": {debian: "bind9-utils"},
		"knotd":           {debian: "knot"},
		"pdns_server":     {debian: "pdns-server pdns-backend-sqlite3"},
		"promtool":        {debian: "prometheus"},
		"skopeo":          {debian: "skopeo"},
		"umoci":           {debian: "umoci"},
		"sqlite3":         {debian: "sqlite3"},
		"krb5kdc":         {debian: kerberos},
		"kdb5_util":       {debian: kerberos},
		"kadmin.local":    {debian: kerberos},
	}[tool]
	return from, ok
}

// Find returns the path of a program. It looks in KUBEBUILDER_ASSETS, on PATH and among what it
// installed before. A missing program comes from Debian, or from conda-forge into the folder
// hostmaster-lab of the user's cache. If that fails, the error says what to install.
func Find(tool string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	cache = filepath.Join(cache, "hostmaster-lab")
	prefix := filepath.Join(cache, tool)
	if path, ok := locate(tool, prefix); ok {
		return path, nil
	}
	from, ok := originOf(tool)
	if !ok {
		return "", fmt.Errorf("%s is not on PATH", tool)
	}
	unlock, err := lock(cache)
	if err != nil {
		return "", err
	}
	defer unlock()
	if path, ok := locate(tool, prefix); ok { // another test package got there first
		return path, nil
	}
	if err = from.install(prefix); err == nil {
		if path, ok := locate(tool, prefix); ok {
			return path, nil
		}
		err = errors.New("its package does not hold it")
	}
	return "", fmt.Errorf("%s is missing and could not be installed: %w\n%s", tool, err, from.advice())
}

// completeMark is written last into a conda prefix, so that an interrupted install is made again.
const completeMark = "complete"

func locate(tool, prefix string) (path string, ok bool) {
	var places []string
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		places = append(places, filepath.Join(assets, tool))
	}
	places = append(places, tool, filepath.Join("/usr/sbin", tool))
	if _, err := os.Stat(filepath.Join(prefix, completeMark)); err == nil {
		places = append(places, filepath.Join(prefix, "bin", tool))
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			return path, true
		}
	}
	return "", false
}

// lock lets one process at a time install, since go test runs packages side by side.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

func (o origin) install(prefix string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	defer cancel()
	if o.debian != "" {
		if os.Geteuid() != 0 {
			return errors.New("apt-get needs root")
		}
		// The last two keep the packages from starting their services.
		env := []string{"DEBIAN_FRONTEND=noninteractive", "SYSTEMD_OFFLINE=1", "RUNLEVEL=1"}
		if err := run(ctx, env, "apt-get", "update"); err != nil {
			return err
		}
		args := []string{"install", "--yes", "--no-install-recommends", "--option=DPkg::Lock::Timeout=300"}
		return run(ctx, env, "apt-get", append(args, strings.Fields(o.debian)...)...)
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if err := run(ctx, nil, "micromamba", append(args, strings.Fields(o.conda)...)...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(prefix, completeMark), nil, 0o600)
}

func (o origin) advice() string {
	if o.debian != "" {
		return "Put it on PATH. On Debian and Ubuntu: sudo apt-get install " + o.debian
	}
	return "Put micromamba on PATH, which then installs it (conda-forge: " + o.conda + "), or put the program itself there. " +
		"For kube-apiserver, etcd and kubectl there is also: export KUBEBUILDER_ASSETS=$(setup-envtest use -p path)"
}

// run runs a program to its end and, if it fails, returns what it printed.
func run(ctx context.Context, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, Tail(string(output)))
	}
	return nil
}
