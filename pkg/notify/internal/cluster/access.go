package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
)

// reviewLife is how long a permission that was granted or withdrawn can go unnoticed.
const reviewLife = 10 * time.Second

var (
	// ErrUntrusted is the error for a reference that leaves the namespace of the resource that holds it.
	ErrUntrusted = errors.New("only resources in a --trusted-namespace may refer to other namespaces or to cluster-scoped objects")
	// ErrSecret is the error for a reference to Secrets. Even their metadata can hold their data, and whoever
	// may write an Alert or a Receiver need not be allowed to read them.
	ErrSecret = errors.New("a Secret is never read as a resource; name another kind")
	// ErrMayNotPatch is the error for a Receiver's reference to objects that it may not patch.
	ErrMayNotPatch = errors.New("notify lacks the RBAC permission to patch")
)

func (k Kind) isSecret() bool { return k.Group == "" && k.Resource == "secrets" }

// checkPatch returns nil if the objects may be patched. An empty name stands for all of them.
func (c *Client) checkPatch(ctx context.Context, kind Kind, namespace, name string) error {
	if kind.isSecret() {
		return ErrSecret
	}
	// Most permissions cover a whole kind, so one answer serves all of a Receiver's entries.
	question := authorizationv1.ResourceAttributes{Verb: "patch", Group: kind.Group, Resource: kind.Resource, Namespace: namespace}
	allowed, err := c.allows(ctx, question)
	if err == nil && !allowed && name != "" {
		question.Name = name
		allowed, err = c.allows(ctx, question)
	}
	if err != nil {
		return fmt.Errorf("asking for the permission to patch %s: %w", kind.GroupResource(), err)
	}
	if !allowed {
		return fmt.Errorf("%w %s", ErrMayNotPatch, kind.GroupResource())
	}
	return nil
}

// allows asks the API server what our own account may do. Every account may ask that.
func (c *Client) allows(ctx context.Context, question authorizationv1.ResourceAttributes) (bool, error) {
	if allowed, known := c.permissions.Get(question); known {
		return allowed.(bool), nil
	}
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &question}}
	answer := &authorizationv1.SelfSubjectAccessReview{}
	err := c.reviews.Post().Resource("selfsubjectaccessreviews").Body(review).Timeout(requestTimeout).Do(ctx).Into(answer)
	if err != nil {
		return false, err
	}
	c.permissions.Set(question, answer.Status.Allowed, reviewLife)
	return answer.Status.Allowed, nil
}
