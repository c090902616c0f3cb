package notify

import (
	"context"
	"errors"
	"time"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/sink"
)

// identityInterval is the time between checks of a Provider that has an identity. Only the leader
// writes statuses, so this is how late a status can be when another replica is refused a token.
const identityInterval = time.Minute

func (c *Controller) watchProviders() {
	c.providers = newReconciler(c, kind[*v1.Provider]{
		resource: "providers",
		empty:    func() *v1.Provider { return &v1.Provider{} },
		status:   func(p *v1.Provider) v1.ReceiverStatus { return v1.ReceiverStatus{Status: p.Status} },
		uses: func(p *v1.Provider) []*v1.LocalReference {
			return []*v1.LocalReference{p.Spec.SecretRef, p.Spec.CertSecretRef, p.Spec.ProxySecretRef}
		},
		changed: c.providerChanged,
		check:   c.checkProvider,
	})
}

func (c *Controller) providerChanged(before, after *v1.Provider) {
	if after != nil {
		c.alerts.enqueueUsersOf(cluster.Key(after))
		return
	}
	c.alerts.enqueueUsersOf(cluster.Key(before))
	c.targets.forget(before.UID)
	if c.options.Identity != nil {
		c.options.Identity.Forget(before)
	}
}

// checkProvider prepares everything that a delivery needs, but does not call the service.
func (c *Controller) checkProvider(ctx context.Context, p *v1.Provider) checkResult {
	switch {
	case !c.leading():
		return checkResult{}
	case p.Spec.Suspend:
		return suspended()
	}
	secrets, err := c.readSecrets(ctx, p)
	if err != nil {
		return failing(v1.ReasonSecretUnavailable, err)
	}
	config, err := sink.Configure(p, secrets)
	if err != nil {
		return failing(v1.ReasonInvalidConfiguration, err)
	}
	identified, err := c.identify(ctx, p, config)
	if err != nil {
		return failing(v1.ReasonIdentityUnavailable, err)
	}
	found := ready("The configuration is complete")
	found.recheckAfter = intervalOf(p.Spec.Interval)
	if identified {
		found.recheckAfter = min(found.recheckAfter, identityInterval)
	}
	return found
}

func (c *Controller) readSecrets(ctx context.Context, p *v1.Provider) (secrets sink.Secrets, err error) {
	if secrets.Main, err = c.secrets.Get(ctx, p.Namespace, p.Spec.SecretRef); err != nil {
		return secrets, err
	}
	if secrets.Cert, err = c.secrets.Get(ctx, p.Namespace, p.Spec.CertSecretRef); err != nil {
		return secrets, err
	}
	secrets.Proxy, err = c.secrets.Get(ctx, p.Namespace, p.Spec.ProxySecretRef)
	return secrets, err
}

// identify adds the Provider's bearer token to config, and reports whether it has one.
func (c *Controller) identify(ctx context.Context, p *v1.Provider, config *sink.Config) (bool, error) {
	switch {
	case !config.Generic(), c.options.Identity == nil && p.Spec.ServiceAccountName == "":
		return false, nil
	case c.options.Identity == nil:
		return false, errors.New("serviceAccountName is set, and this controller issues no tokens")
	}
	token, err := c.options.Identity.Token(ctx, p, config.Address)
	if err != nil {
		return false, err
	}
	return token != "", config.SetIdentity(token)
}
