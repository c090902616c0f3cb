package informer

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// cachedAbove is the number of custom resources from which on the server's cache is worth asking.
const cachedAbove = 1000

// listCached hands a large collection of custom resources to visit from the server's watch cache.
// Before Kubernetes 1.34, and on an old etcd, the server reads each page from etcd and converts it,
// which takes four times as long.
//
// A cache can lag behind, so its answer counts only if etcd has as many objects. If ok is false, the
// objects that were visited must be thrown away.
func (a *api) listCached(ctx context.Context, visit visitor) (version string, ok bool) {
	// Protobuf cannot be decoded as it arrives, and the server counts only without a selector.
	if a.NewList != nil || a.LabelSelector != "" || a.FieldSelector != "" {
		return "", false
	}
	var first page
	if err := a.fetchPage(ctx, metav1.ListOptions{Limit: 1}, &first); err != nil {
		return "", false
	}
	inEtcd := 1 + ptr.Deref(first.meta.RemainingItemCount, 0)
	if inEtcd <= cachedAbove {
		return "", false
	}
	answer, err := a.open(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return "", false
	}
	defer answer.Close()
	var inCache int64
	meta, err := a.codec.json.readList(answer, func(object metav1.Object, malformed error) {
		inCache++
		visit(object, malformed)
	})
	return meta.ResourceVersion, err == nil && inCache == inEtcd
}
