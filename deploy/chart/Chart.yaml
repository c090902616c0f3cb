apiVersion: v2
name: hostmaster
description: Keeps DNS in step with Kubernetes Ingresses, Services, routes and other objects.
type: application
# "make release" stamps both with the release's version.
version: 0.0.0-dev
appVersion: dev
kubeVersion: ">=1.27.0-0"
keywords: [dns, ingress, gateway-api, external-dns]
