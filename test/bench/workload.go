package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// serviceObject returns an app's Service. The spec needs no selector and no ports.
func serviceObject(a app, spec corev1.ServiceSpec) object {
	if len(a.hosts) > 0 {
		a = a.with("hostname", a.lastHost())
	}
	spec.Selector = a.labels
	spec.Ports = []corev1.ServicePort{{Name: "http", Port: 80}}
	value := &corev1.Service{ObjectMeta: a.meta(), Spec: spec}
	markApplied(value)
	return object{resource: resource{"v1", "Service", "services"}, value: value}
}

// loadBalancer returns a Service without node ports, of which a cluster has too few.
func loadBalancer(a app) object {
	o := serviceObject(a, corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, AllocateLoadBalancerNodePorts: new(false)})
	o.value.(*corev1.Service).Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: a.address}}
	o.separateStatus = true
	return o
}

// podTemplate is a running Pod of a Deployment.
var podTemplate = mustParse[*corev1.Pod](`
metadata:
  annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090", kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}
spec:
  serviceAccountName: site
  securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
  - name: web
    image: registry.example.com/shop/site:2.0.1
    args: [--listen=:8080, --metrics=:9090, --config=/etc/site/config.yaml]
    ports: [{name: http, containerPort: 8080}, {name: metrics, containerPort: 9090}]
    env:
    - {name: LOG_LEVEL, value: info}
    - {name: CACHE_URL, value: "redis://cache.shop.svc.cluster.local:6379"}
    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
    readinessProbe: {httpGet: {path: /ready, port: http}}
    livenessProbe: {httpGet: {path: /live, port: http}}
    volumeMounts:
    - {name: config, mountPath: /etc/site}
    - {name: kube-api-access, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
  volumes:
  - {name: config, configMap: {name: site}}
  - name: kube-api-access
    projected:
      sources:
      - serviceAccountToken: {path: token, expirationSeconds: 3607}
      - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
status:
  phase: Running
  startTime: "2026-01-01T00:00:00Z"
  conditions:
  - {type: PodReadyToStartContainers, status: "True", lastTransitionTime: "2026-01-01T00:00:01Z"}
  - {type: Initialized, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:09Z"}
  - {type: ContainersReady, status: "True", lastTransitionTime: "2026-01-01T00:00:09Z"}
  - {type: PodScheduled, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  containerStatuses:
  - {name: web, ready: true, started: true, image: "registry.example.com/shop/site:2.0.1", state: {running: {startedAt: "2026-01-01T00:00:02Z"}}}
`)

// replica is one Pod of an app.
type replica struct {
	app           app
	ordinal, node int
	// stateful gives it a host name, as a StatefulSet does.
	stateful bool
	restarts int32
}

func (r replica) name() string { return fmt.Sprintf("%s-%d", r.app.name, r.ordinal) }

func (r replica) address() string {
	return netip.AddrFrom4([4]byte{10, byte(r.app.index >> 8), byte(r.app.index), byte(r.ordinal + 1)}).String()
}

func (r replica) object() object {
	value := podTemplate.DeepCopy()
	value.Namespace, value.Name = r.app.namespace, r.name()
	value.Labels = map[string]string{"pod-template-hash": digest(r.app.name)[:10]}
	maps.Copy(value.Labels, r.app.labels)
	value.Annotations["checksum/config"] = digest(r.app.name)
	value.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: r.app.name, UID: types.UID(digest(r.app.name)[:36]), Controller: new(true)},
	}
	value.Spec.NodeName = nodeName(r.node)
	if r.stateful {
		value.Spec.Hostname, value.Spec.Subdomain = r.name(), r.app.name
	}
	value.Status.PodIP, value.Status.HostIP = r.address(), nodeAddress(r.node)
	container := &value.Status.ContainerStatuses[0]
	container.ContainerID = "containerd://" + digest(r.name())
	container.ImageID = "registry.example.com/shop/site@sha256:" + digest(container.Image)
	container.RestartCount = r.restarts
	return object{resource{"v1", "Pod", "pods"}, value, true}
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// endpointSlice returns the one slice of an app's Service.
func endpointSlice(a app, replicas []replica) object {
	value := &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Namespace: a.namespace, Name: a.name + "-ipv4", Labels: map[string]string{discoveryv1.LabelServiceName: a.name}},
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Name: new("http"), Port: new(int32(8080))}},
	}
	maps.Copy(value.Labels, a.labels)
	for _, r := range replicas {
		value.Endpoints = append(value.Endpoints, discoveryv1.Endpoint{
			Addresses: []string{r.address()}, NodeName: new(nodeName(r.node)), Zone: new("north-1a"),
			Conditions: discoveryv1.EndpointConditions{Ready: new(true), Serving: new(true), Terminating: new(false)},
			TargetRef:  &corev1.ObjectReference{Kind: "Pod", Namespace: a.namespace, Name: r.name()},
		})
	}
	return object{resource: resource{"discovery.k8s.io/v1", "EndpointSlice", "endpointslices"}, value: value}
}

// nodeTemplate is a ready Node of a cloud.
var nodeTemplate = mustParse[*corev1.Node](`
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/os: linux
    node.kubernetes.io/instance-type: standard-16
    topology.kubernetes.io/region: north-1
    topology.kubernetes.io/zone: north-1a
    example.com/pool: general
  annotations: {node.alpha.kubernetes.io/ttl: "15", volumes.kubernetes.io/controller-managed-attach-detach: "true"}
status:
  capacity: {cpu: "16", memory: 64Gi, pods: "110", ephemeral-storage: 200Gi}
  allocatable: {cpu: 15890m, memory: 60Gi, pods: "110", ephemeral-storage: 180Gi}
  conditions:
  - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory, message: kubelet has sufficient memory available}
  - {type: DiskPressure, status: "False", reason: KubeletHasNoDiskPressure, message: kubelet has no disk pressure}
  - {type: PIDPressure, status: "False", reason: KubeletHasSufficientPID, message: kubelet has sufficient PID available}
  - {type: Ready, status: "True", reason: KubeletReady, message: kubelet is posting ready status}
  nodeInfo:
    {architecture: amd64, operatingSystem: linux, osImage: Linux, kernelVersion: 6.12.0, kubeletVersion: v1.34.0, containerRuntimeVersion: "containerd://2.1.0"}
`)

func nodeName(i int) string { return fmt.Sprint("worker-", i) }

func nodeAddress(i int) string { return fmt.Sprintf("198.19.%d.%d", i/250, i%250+1) }

// nodeObject returns a Node whose last heartbeat is now.
func nodeObject(name, address string) object {
	const images = 30
	value := nodeTemplate.DeepCopy()
	value.Name = name
	value.Labels[corev1.LabelHostname] = name
	value.Spec.ProviderID = "cloud://north-1a/" + name
	value.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeExternalIP, Address: address}, {Type: corev1.NodeHostName, Address: name}}
	for i := range value.Status.Conditions {
		value.Status.Conditions[i].LastHeartbeatTime = metav1.NewTime(time.Now())
	}
	for i := range images {
		image := fmt.Sprint("registry.example.com/shop/image-", i)
		names := []string{image + "@sha256:" + digest(image), image + ":2.0.1"}
		value.Status.Images = append(value.Status.Images, corev1.ContainerImage{Names: names, SizeBytes: 80 << 20})
	}
	return object{resource: resource{"v1", "Node", "nodes"}, value: value}
}
