package informer

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// cachedAbove is the number of objects from which on the server's cache is worth asking.
const cachedAbove = 1000

// listCached hands a large collection to visit from the server's watch cache. Before Kubernetes 1.34,
// and on an old etcd, the server reads each page from etcd, which takes up to four times as long.
//
// A cache can lag behind, so its answer counts only if etcd has as many objects. If ok is false, the
// objects that were visited must be thrown away.
func (a *api) listCached(ctx context.Context, visit visitor) (version string, ok bool) {
	// The server counts only without a selector.
	if a.LabelSelector != "" || a.FieldSelector != "" {
		return "", false
	}
	_, inEtcd, err := a.probe(ctx)
	if err != nil || inEtcd <= cachedAbove {
		return "", false
	}
	var inCache int64
	list, err := a.readPage(ctx, metav1.ListOptions{ResourceVersion: "0"}, func(object metav1.Object, malformed error) {
		inCache++
		visit(object, malformed)
	})
	return list.ResourceVersion, err == nil && inCache == inEtcd
}
