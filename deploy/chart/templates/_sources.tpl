{{/*
Gives what the chosen sources read, as YAML. It has the three lists of files/sources.yaml, and
"inGatewayNamespace" for what is read in the namespace of that value.
*/}}
{{- define "hostmaster.resources" -}}
{{- $v := .Values -}}
{{- $table := .Files.Get "files/sources.yaml" | fromYaml -}}
{{- $publishes := list -}}
{{- $looksUp := list -}}
{{- $clusterWide := list -}}
{{- $parents := list -}}
{{- range $source := default (list "ingress") $v.sources -}}
  {{- if not (hasKey $table $source) -}}
    {{- fail (printf "sources: %s is not built in; choose among %s" $source (keys $table | sortAlpha | join ", ")) -}}
  {{- end -}}
  {{- $row := get $table $source -}}
  {{- $publishes = concat $publishes (default list $row.publishes) -}}
  {{- $looksUp = concat $looksUp (default list $row.looksUp) -}}
  {{- $clusterWide = concat $clusterWide (default list $row.clusterWide) -}}
  {{- if hasPrefix "gateway-" $source -}}
    {{- $parents = list "gateways.gateway.networking.k8s.io" -}}
  {{- end -}}
  {{- if and (eq $source "traefik-proxy") $v.enableTraefikLegacy -}}
    {{- range $row.publishes }}{{ $publishes = append $publishes (replace "traefik.io" "traefik.containo.us" .) }}{{ end -}}
  {{- end -}}
{{- end -}}

{{- if ne (has "unstructured" $v.sources) (not (empty $v.unstructuredResources)) -}}
  {{- fail "the source unstructured and unstructuredResources need each other" -}}
{{- end -}}
{{- range $v.unstructuredResources -}}
  {{- $publishes = append $publishes (include "hostmaster.withoutVersion" .) -}}
{{- end -}}

{{- if not $v.gatewayNamespace }}{{ $looksUp = concat $looksUp $parents }}{{ end -}}
{{- if and $parents $v.enableGatewayListenerSets -}}
  {{- $looksUp = append $looksUp "listenersets.gateway.networking.k8s.io" -}}
  {{- $parents = append $parents "listenersets.gateway.networking.k8s.io" -}}
{{- end -}}

{{- dict "publishes" (uniq $publishes) "looksUp" (uniq $looksUp) "clusterWide" (uniq $clusterWide)
  "inGatewayNamespace" (ternary list $parents (empty $v.gatewayNamespace)) | toYaml -}}
{{- end -}}

{{/* Turns PLURAL.VERSION.GROUP into PLURAL.GROUP. */}}
{{- define "hostmaster.withoutVersion" -}}
{{ regexReplaceAll `^([^.]+)\.[^.]+` . "${1}" }}
{{- end -}}

{{/* Gives the RBAC rules that grant "verbs" on "resources", with one rule for each API group. */}}
{{- define "hostmaster.rules" -}}
{{- $groups := dict -}}
{{- range default list .resources | uniq | sortAlpha -}}
  {{- $parts := splitList "." . -}}
  {{- $group := join "." (rest $parts) -}}
  {{- $_ := set $groups $group (append (default list (get $groups $group)) (first $parts)) -}}
{{- end -}}
{{- range $group, $plurals := $groups }}
- apiGroups: [{{ default `""` $group }}]
  resources: [{{ join ", " $plurals }}]
  verbs: [{{ $.verbs }}]
{{- end -}}
{{- end -}}

{{- define "hostmaster.readRules" -}}
{{ include "hostmaster.rules" (dict "resources" . "verbs" "get, list, watch") }}
{{- end -}}
