{{- define "hostmaster.notifyRules" -}}
- apiGroups: [notification.hostmaster.dev]
  resources: [alerts, providers, receivers]
  verbs: [list, watch]
- apiGroups: [notification.hostmaster.dev]
  resources: [alerts/status, providers/status, receivers/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, list, watch, patch]
{{- if .workloadIdentity }}
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get]
- apiGroups: [""]
  resources: [serviceaccounts/token]
  verbs: [create]
{{- end }}
{{- with .extraRules }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{- if and .Values.notify.enabled .Values.rbac.create -}}
{{- $part := dict "root" . "component" "notify" -}}
{{- $rules := include "hostmaster.notifyRules" .Values.notify -}}
{{ include "hostmaster.grant" (merge (dict "rules" $rules "clusterWide" (empty (include "hostmaster.namespaced" .))) $part) }}
{{- include "hostmaster.grant" (merge (dict "rules" (include "hostmaster.leaseRules" $part) "suffix" "-lease") $part) }}
{{- end }}
