{{- $v := .Values -}}
{{- $resources := include "hostmaster.resources" . | fromYaml -}}
{{- if $v.rbac.create -}}
{{- $part := dict "root" . "component" "dns" -}}
{{- $read := concat $resources.publishes $resources.looksUp -}}
{{- $events := include "hostmaster.rules" (dict "resources" (list "events.events.k8s.io") "verbs" "create") -}}
{{- $more := $events -}}
{{- if has "crd" $v.sources -}}
{{- $more = print $more (include "hostmaster.rules" (dict "resources" (list "dnsendpoints/status.externaldns.k8s.io") "verbs" "update")) -}}
{{- end -}}
{{- with $v.rbac.extraRules }}{{ $more = print $more "\n" (toYaml .) }}{{ end -}}

{{- if include "hostmaster.namespaced" . -}}
  {{- $rules := print (include "hostmaster.readRules" (without $read "nodes")) $more -}}
  {{- range default (list .Release.Namespace) $v.namespaces -}}
    {{ include "hostmaster.grant" (merge (dict "rules" $rules "namespace" .) $part) }}
  {{- end -}}
  {{- $clusterRules := include "hostmaster.readRules" $resources.clusterWide -}}
  {{- if has "nodes" $read -}}
    {{- if not $v.rbac.allowClusterRole }}{{ fail "Nodes have no namespace: to publish them in namespaced mode, set rbac.allowClusterRole" }}{{ end -}}
    {{- $clusterRules = print (include "hostmaster.readRules" (append $resources.clusterWide "nodes")) $events -}}
  {{- end -}}
  {{- if and $v.rbac.allowClusterRole $clusterRules -}}
    {{ include "hostmaster.grant" (merge (dict "rules" $clusterRules "clusterWide" true) $part) }}
  {{- end -}}
{{- else -}}
  {{- $rules := print (include "hostmaster.readRules" (concat $read $resources.clusterWide)) $more -}}
  {{ include "hostmaster.grant" (merge (dict "rules" $rules "clusterWide" true) $part) }}
{{- end -}}

{{- with $resources.inGatewayNamespace -}}
  {{ include "hostmaster.grant" (merge (dict "rules" (include "hostmaster.readRules" .) "namespace" $v.gatewayNamespace "suffix" "-gateways") $part) }}
{{- end -}}
{{ include "hostmaster.grant" (merge (dict "rules" (include "hostmaster.leaseRules" $part) "suffix" "-lease") $part) }}
{{- end }}
