package service

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
	"github.com/hostmaster-dns/hostmaster/source/internal/share"
)

// pod is what is kept of a Pod.
type pod struct {
	// keys are its namespace and each of its labels, sorted, in the form of selectorKeys.
	keys                   []string
	node, hostIP, hostname string
	// targets are those of its target annotation.
	targets []source.Item
	health  podHealth
}

// podHealth ranks the Pods of a NodePort whose traffic stays on the Node. The highest is the best.
type podHealth uint8

const (
	podNotRunning podHealth = iota
	podNotReady
	podTerminating
	podReady
)

func newPods() *source.Dependency[corev1.Pod, *pod] {
	keyLists := share.NewPool[[]string]()
	return &source.Dependency[corev1.Pod, *pod]{
		Resource: core.PodResource(),
		Reduce: func(p *corev1.Pod, ours source.Annotations) *pod {
			reduced := reducePod(p, ours)
			// The Pods of one Deployment have the same labels, which are most of what is kept.
			reduced.keys = keyLists.Get(strings.Join(reduced.keys, "\n"), reduced.keys)
			return reduced
		},
		Index: func(p *pod) []string {
			if p.health == podNotRunning {
				return nil
			}
			return p.keys
		},
	}
}

func reducePod(p *corev1.Pod, ours source.Annotations) *pod {
	targets := ours["target"].Items()
	for i := range targets {
		targets[i].Field += " of Pod " + p.Name
	}
	return &pod{
		keys: labelKeys(p.Namespace, p.Labels), node: p.Spec.NodeName, hostIP: p.Status.HostIP, hostname: p.Spec.Hostname,
		targets: core.DropInvalid(targets), health: healthOf(p),
	}
}

func healthOf(p *corev1.Pod) podHealth {
	isReady := slices.ContainsFunc(p.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
	switch {
	case p.Status.Phase != corev1.PodRunning:
		return podNotRunning
	case !isReady:
		return podNotReady
	case p.DeletionTimestamp != nil:
		return podTerminating
	}
	return podReady
}

// labelKeys returns one key for each label, and one for the namespace, which an empty selector has too.
func labelKeys(namespace string, labels map[string]string) []string {
	keys := make([]string, 0, len(labels)+1)
	keys = append(keys, namespace)
	for key, value := range labels {
		keys = append(keys, namespace+"/"+key+"="+value)
	}
	slices.Sort(keys)
	return keys
}

// selectorKeys returns the keys that a Pod must have to match the Service's selector.
func selectorKeys(svc *corev1.Service) []string {
	keys := labelKeys(svc.Namespace, svc.Spec.Selector)
	if len(keys) > 1 {
		return keys[1:] // Each label's key has the namespace in it.
	}
	return keys
}

func (p *pod) matches(selector []string) bool {
	return !slices.ContainsFunc(selector, func(key string) bool { return !slices.Contains(p.keys, key) })
}
