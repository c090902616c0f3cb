package identity

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
)

// tokenLife is the shortest that the API server grants.
const tokenLife = 10 * time.Minute

// accounts reads ServiceAccounts and asks for their tokens.
type accounts struct {
	client rest.Interface

	mu sync.Mutex
	// apiAudiences are those that the API server itself accepts, as it last said.
	apiAudiences []string
	readAt       time.Time
}

func newAccounts(config *rest.Config) (*accounts, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.ServiceAccount{})
	scheme.AddKnownTypes(authenticationv1.SchemeGroupVersion, &authenticationv1.TokenRequest{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	client, err := kube.NewClient(config, corev1.SchemeGroupVersion, scheme)
	return &accounts{client: client}, err
}

func (a *accounts) get(ctx context.Context, namespace, name string) (*corev1.ServiceAccount, error) {
	account := &corev1.ServiceAccount{}
	return account, a.client.Get().Namespace(namespace).Resource("serviceaccounts").Name(name).Do(ctx).Into(account)
}

func (a *accounts) token(ctx context.Context, account *corev1.ServiceAccount, audience string) (string, time.Time, error) {
	if err := a.checkAudience(ctx, account, audience); err != nil {
		return "", time.Time{}, err
	}
	issued, err := a.request(ctx, account, audience)
	if err != nil {
		return "", time.Time{}, errors.New(strings.ReplaceAll(err.Error(), audience, "[address]"))
	}
	return issued.Status.Token, issued.Status.ExpirationTimestamp.Time, nil
}

// checkAudience keeps the author of a Provider from getting a token that the API server accepts. The
// server names its own audiences only in answer to a request that has none; that token is dropped.
func (a *accounts) checkAudience(ctx context.Context, account *corev1.ServiceAccount, audience string) error {
	a.mu.Lock()
	reserved, fresh := a.apiAudiences, time.Since(a.readAt) < tokenLife
	a.mu.Unlock()
	if !fresh {
		issued, err := a.request(ctx, account)
		if err != nil {
			return err
		}
		reserved = issued.Spec.Audiences
		if len(reserved) == 0 {
			return errors.New("the API server does not say which audiences it accepts")
		}
		a.mu.Lock()
		a.apiAudiences = reserved
		a.readAt = time.Now()
		a.mu.Unlock()
	}
	if slices.Contains(reserved, audience) {
		return errors.New("the API server would accept a token for the Provider's address, so none is issued")
	}
	return nil
}

func (a *accounts) request(ctx context.Context, account *corev1.ServiceAccount, audiences ...string) (*authenticationv1.TokenRequest, error) {
	wanted := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{Audiences: audiences, ExpirationSeconds: new(int64(tokenLife / time.Second))},
	}
	issued := &authenticationv1.TokenRequest{}
	return issued, a.client.Post().Namespace(account.Namespace).Resource("serviceaccounts").Name(account.Name).
		SubResource("token").Body(wanted).Do(ctx).Into(issued)
}
