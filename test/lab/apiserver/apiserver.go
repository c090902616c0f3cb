// Package apiserver runs a real kube-apiserver and its etcd on loopback, for tests and benchmarks.
// It has RBAC and issues service account tokens. No controller runs beside it, and a namespace
// need not be created before it is used.
package apiserver

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// Options change how the server runs. The zero value suits most tests.
type Options struct {
	// Flags are further flags of kube-apiserver, and Env adds to its environment.
	Flags, Env []string
	// StreamsListings runs it on an etcd with which it can send a listing as a watch.
	StreamsListings bool
}

// Server is a kube-apiserver. Kill and Start restart it on the same data, address and credentials.
type Server struct {
	*lab.Server
	// Addr is the server's host and port, and CAFile the certificates that vouch for it.
	Addr, CAFile string
	// Token, Kubeconfig (a path), Config and Client have every right, and no rate limit.
	Token, Kubeconfig string
	Config            *rest.Config
	Client            *kubernetes.Clientset

	etcd *lab.Etcd
}

// Start starts an empty cluster.
func Start(o Options) (*Server, error) {
	signingKey, err := newSigningKey()
	if err != nil {
		return nil, err
	}
	port := lab.Port()
	s := &Server{Addr: lab.Loopback(port), Token: rand.Text()}
	s.Server, err = lab.NewServer("kube-apiserver", map[string]string{
		"signing.key": signingKey, "tokens.csv": s.Token + ",admin,admin,system:masters\n",
	})
	if err != nil {
		return nil, err
	}
	s.Env = o.Env
	startEtcd := lab.StartEtcd
	if o.StreamsListings {
		startEtcd = lab.StartRecentEtcd
	}
	if s.etcd, err = startEtcd(); err != nil {
		s.Server.Close()
		return nil, err
	}
	s.CAFile = s.Path("apiserver.crt")
	s.Config = &rest.Config{Host: "https://" + s.Addr, BearerToken: s.Token, QPS: -1}
	s.Config.CAFile, s.Config.WarningHandler = s.CAFile, rest.NoWarnings{}

	err = s.Launch(s.ready, append([]string{
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + strconv.Itoa(port),
		"--cert-dir=" + s.Dir, "--etcd-servers=" + s.etcd.URL,
		"--authorization-mode=RBAC", "--token-auth-file=tokens.csv",
		"--service-account-key-file=signing.key", "--service-account-signing-key-file=signing.key",
		"--service-account-issuer=" + s.Config.Host, "--service-cluster-ip-range=198.18.0.0/24",
		"--endpoint-reconciler-type=none", "--enable-priority-and-fairness=false",
		"--disable-admission-plugins=ServiceAccount,NamespaceLifecycle",
	}, o.Flags...)...)
	if err == nil {
		s.Kubeconfig, err = s.WriteKubeconfig(s.Addr, s.Token)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func newSigningKey() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalECPrivateKey(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})), err
}

func (s *Server) ready() (err error) {
	if s.Client == nil {
		// The server creates its certificate file before it fills it, and a client would keep the empty one.
		if _, err := cert.CertsFromFile(s.CAFile); err != nil {
			return err
		}
		config := rest.CopyConfig(s.Config)
		config.ContentType = runtime.ContentTypeProtobuf
		if s.Client, err = kubernetes.NewForConfig(config); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, err = s.Client.RESTClient().Get().AbsPath("/readyz").DoRaw(ctx)
	return err
}

// WriteKubeconfig returns the path of a new kubeconfig. addr is the server's, or that of a [lab.Relay] to it.
func (s *Server) WriteKubeconfig(addr, token string) (string, error) {
	path := s.Path("kubeconfig-" + rand.Text())
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"lab": {Server: "https://" + addr, CertificateAuthority: s.CAFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"lab": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"lab": {Cluster: "lab", AuthInfo: "lab"}},
		CurrentContext: "lab",
	}, path)
}

// Close ends both servers and removes their data.
func (s *Server) Close() {
	s.Server.Close()
	s.etcd.Close()
}
