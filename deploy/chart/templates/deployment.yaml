{{- $part := dict "root" . "component" "dns" -}}
{{- $v := .Values -}}
{{- $plugin := $v.provider.webhook -}}
{{- if and $v.serveDNS.enabled (or (ne $v.provider.name "inmemory") (not $v.serveDNS.zones)) -}}
{{- fail "serveDNS.enabled needs provider.name=inmemory and serveDNS.zones" -}}
{{- end -}}
{{- if and $plugin.image.repository (ne $v.provider.name "webhook") -}}
{{- fail "provider.webhook.image needs provider.name=webhook" -}}
{{- end -}}

{{- $flags := dict "domain-filter" $v.domainFilters "exclude-domains" $v.excludeDomains "ingress-class" $v.ingressClasses
  "label-filter" $v.labelFilter "annotation-filter" $v.annotationFilter "policy" $v.policy "registry" $v.registry
  "txt-prefix" $v.txtPrefix "txt-suffix" $v.txtSuffix "interval" $v.interval "log-level" $v.logLevel "log-format" $v.logFormat
  "source" $v.sources "gateway-namespace" $v.gatewayNamespace "gateway-listener-sets" $v.enableGatewayListenerSets
  "traefik-enable-legacy" $v.enableTraefikLegacy "unstructured-resource" $v.unstructuredResources -}}
{{- if include "hostmaster.namespaced" . -}}
{{- $_ := set $flags "namespace" (default .Release.Namespace $v.namespaces) -}}
{{- end -}}
{{- $owners := list -}}
{{- range $domain, $namespaces := $v.domainOwners -}}
{{- $owners = append $owners (printf "%s=%s" $domain (join "," $namespaces)) -}}
{{- end -}}
{{- $_ := set $flags "domain-owner" $owners -}}
{{- if $v.serveDNS.enabled -}}
{{- $_ := merge $flags (dict "serve-dns" ":5353" "inmemory-zone" $v.serveDNS.zones "serve-dns-nameserver" $v.serveDNS.nameServers) -}}
{{- end -}}
{{- if $v.notify.enabled -}}
{{- $_ := set $flags "events-addr" (printf "http://%s-notify.%s.svc:9090/" (include "hostmaster.fullname" .) .Release.Namespace) -}}
{{- end -}}
{{- range $flag, $value := $flags }}{{ if not $value }}{{ $_ := unset $flags $flag }}{{ end }}{{ end -}}

{{- $envFrom := $v.envFrom -}}
{{- with $v.credentialsSecret }}{{ $envFrom = append $envFrom (dict "secretRef" (dict "name" .)) }}{{ end -}}
{{- $volumes := $v.extraVolumes -}}
{{- $mounts := $v.extraVolumeMounts -}}
{{- with $v.credentialFiles.secret -}}
{{- $volumes = append $volumes (dict "name" "credentials" "secret" (dict "secretName" .)) -}}
{{- $mounts = append $mounts (dict "name" "credentials" "mountPath" $v.credentialFiles.mountPath "readOnly" true) -}}
{{- end -}}

{{ include "hostmaster.workload" $part }}
      {{- include "hostmaster.lists" (dict "volumes" $volumes) | indent 6 }}
      containers:
        - name: hostmaster
          args:
            - run
            - {{ printf "--provider=%s" (required "provider.name is required: it is the value of --provider" $v.provider.name) | quote }}
            - {{ printf "--txt-owner-id=%s" (required "txtOwnerId is required: give each cluster its own, or the one that ExternalDNS had" (trim $v.txtOwnerId)) | quote }}
            - --enable-leader-election
            - --leader-election-id={{ include "hostmaster.name" $part }}
            {{- include "hostmaster.extraArgs" $flags | indent 12 }}
            {{- include "hostmaster.extraArgs" $v.extraArgs | indent 12 }}
          ports:
            - name: metrics
              containerPort: 7979
            {{- if $v.serveDNS.enabled }}
            - name: dns-udp
              containerPort: 5353
              protocol: UDP
            - name: dns-tcp
              containerPort: 5353
              protocol: TCP
            {{- end }}
          {{- include "hostmaster.container" (merge (dict "probes" "metrics") $part) | nindent 10 }}
          {{- include "hostmaster.lists" (dict "env" $v.env "envFrom" $envFrom "volumeMounts" $mounts) | indent 10 }}
        {{- if $plugin.image.repository }}
        - name: webhook
          image: {{ printf "%s:%s" $plugin.image.repository (required "provider.webhook.image.tag is required" $plugin.image.tag) | quote }}
          imagePullPolicy: {{ $plugin.image.pullPolicy }}
          ports:
            - name: plugin
              containerPort: {{ $plugin.port }}
          securityContext:
            {{- mergeOverwrite (deepCopy $v.securityContext) $plugin.securityContext | toYaml | nindent 12 }}
          {{- include "hostmaster.probes" (dict "port" "plugin" "ready" "/healthz") | nindent 10 }}
          {{- $secret := ternary list (list (dict "secretRef" (dict "name" $plugin.credentialsSecret))) (empty $plugin.credentialsSecret) }}
          {{- include "hostmaster.lists" (dict "args" $plugin.args "env" $plugin.env "envFrom" $secret
            "resources" $plugin.resources "volumeMounts" $plugin.extraVolumeMounts) | indent 10 }}
        {{- end }}
