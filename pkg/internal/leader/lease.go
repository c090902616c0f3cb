package leader

import (
	"context"
	"math"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
)

// lease reads and writes the Lease for one replica. Every write is conditional on the version read.
type lease struct {
	client   rest.Interface
	options  Options
	identity string
	// written is set once a write was sent, which may have succeeded even if its reply was lost.
	written bool

	// Another replica's hold expires by our own clock, counted from when we first saw its latest
	// renewal, so the clocks of the two need not agree.
	holder, version string
	expires         time.Time
}

func newClient(config *rest.Config) (rest.Interface, error) {
	scheme := runtime.NewScheme()
	if err := coordinationv1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return kube.NewClient(config, coordinationv1.SchemeGroupVersion, scheme)
}

// take acquires or renews the Lease, unless another replica holds it.
func (l *lease) take(ctx context.Context) (held bool, err error) {
	current, err := l.get(ctx)
	if err != nil {
		return false, err
	}
	spec := &current.Spec
	holder := ptr.Deref(spec.HolderIdentity, "")
	// If someone deletes the Lease, its last holder still has it until the known expiry.
	if current.ResourceVersion != "" && current.ResourceVersion != l.version {
		l.holder = holder
		l.version = current.ResourceVersion
		l.expires = time.Time{}
		if holder != "" && holder != l.identity {
			l.expires = time.Now().Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second)
		}
	}
	if time.Now().Before(l.expires) {
		return false, nil
	}

	now := metav1.NowMicro()
	if holder != l.identity {
		spec.HolderIdentity = &l.identity
		spec.AcquireTime = &now
		spec.LeaseTransitions = new(ptr.Deref(spec.LeaseTransitions, -1) + 1)
	}
	spec.RenewTime = &now
	// Rounding down could let a standby in before the renew deadline.
	spec.LeaseDurationSeconds = new(int32(math.Ceil(l.options.LeaseDuration.Seconds())))
	err = l.put(ctx, current)
	if holder != l.identity && (apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)) {
		return false, nil // another candidate was quicker
	}
	return err == nil, err
}

// release gives the Lease up if it is still ours.
func (l *lease) release(ctx context.Context) error {
	current, err := l.get(ctx)
	if err != nil || ptr.Deref(current.Spec.HolderIdentity, "") != l.identity {
		return err
	}
	current.Spec.HolderIdentity = new("")
	current.Spec.LeaseDurationSeconds = new(int32(1))
	return l.put(ctx, current)
}

// get returns a Lease without a version if there is none yet.
func (l *lease) get(ctx context.Context) (*coordinationv1.Lease, error) {
	current := &coordinationv1.Lease{}
	err := l.client.Get().Namespace(l.options.Namespace).Resource("leases").Name(l.options.Name).Do(ctx).Into(current)
	if apierrors.IsNotFound(err) {
		current.Namespace, current.Name = l.options.Namespace, l.options.Name
		return current, nil
	}
	return current, err
}

func (l *lease) put(ctx context.Context, next *coordinationv1.Lease) error {
	request := l.client.Post()
	if next.ResourceVersion != "" {
		request = l.client.Put().Name(next.Name)
	}
	l.written = true
	return request.Namespace(next.Namespace).Resource("leases").Body(next).Do(ctx).Error()
}

func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsInvalid(err)
}
