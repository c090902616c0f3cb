package cli

// sourceOfKind returns the value of --source that reads a kind, which is spelt as ownership records spell it.
func sourceOfKind(kind string) string {
	switch kind {
	case "ingress", "service", "node", "pod", "crd":
		return kind
	case "httproute", "grpcroute", "tlsroute", "tcproute", "udproute":
		return "gateway-" + kind
	case "gateway", "virtualservice":
		return "istio-" + kind
	case "ingressroute", "ingressroutetcp", "ingressrouteudp":
		return "traefik-proxy"
	case "HTTPProxy":
		return "contour-httpproxy"
	case "route":
		return "openshift-route"
	}
	return ""
}

// howToWatch advises on records of our owner ID that were made for a kind that is not watched.
func howToWatch(kind string) string {
	if name := sourceOfKind(kind); name != "" {
		return "add --source=" + name
	}
	return "add the --source that made them, or leave them to a controller with another --txt-owner-id"
}
