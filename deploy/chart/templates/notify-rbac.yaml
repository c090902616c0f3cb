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
{{- $published := (include "hostmaster.resources" . | fromYaml).publishes }}
{{- if include "hostmaster.namespaced" . }}{{ $published = without $published "nodes" }}{{ end }}
{{- /* Whoever may patch a Pod or a Node controls what runs, and an unstructured resource can be anything. */}}
{{- $readOnly := list "pods" "nodes" }}
{{- range .Values.unstructuredResources }}{{ $readOnly = append $readOnly (include "hostmaster.withoutVersion" .) }}{{ end }}
{{- $read := list }}
{{- $patched := list }}
{{- range $published }}
  {{- if has . $readOnly }}{{ $read = append $read . }}{{ else }}{{ $patched = append $patched . }}{{ end }}
{{- end }}
{{- include "hostmaster.rules" (dict "resources" $patched "verbs" "get, list, watch, patch") }}
{{- include "hostmaster.readRules" $read }}
{{- if .Values.notify.workloadIdentity }}
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get]
- apiGroups: [""]
  resources: [serviceaccounts/token]
  verbs: [create]
{{- end }}
{{- with .Values.notify.extraRules }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{- if and .Values.notify.enabled .Values.rbac.create -}}
{{- $part := dict "root" . "component" "notify" -}}
{{- $rules := include "hostmaster.notifyRules" . -}}
{{ include "hostmaster.grant" (merge (dict "rules" $rules "clusterWide" (empty (include "hostmaster.namespaced" .))) $part) }}
{{- include "hostmaster.grant" (merge (dict "rules" (include "hostmaster.leaseRules" $part) "suffix" "-lease") $part) }}
{{- end }}
