{{- if .Values.notify.enabled -}}
{{- $part := dict "root" . "component" "notify" -}}
{{- $v := .Values.notify -}}
{{- $namespace := dict "name" "RUNTIME_NAMESPACE" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.namespace")) -}}
{{ include "hostmaster.workload" $part }}
      {{- include "hostmaster.lists" (dict "volumes" $v.extraVolumes) | indent 6 }}
      containers:
        - name: notify
          args:
            - notify
            - --enable-leader-election
            - --leader-election-id={{ include "hostmaster.name" $part }}
            {{- if include "hostmaster.namespaced" . }}
            - --watch-all-namespaces=false
            {{- end }}
            {{- include "hostmaster.extraArgs" (dict "trusted-namespace" $v.trustedNamespaces) | indent 12 }}
            {{- if $v.noCrossNamespaceRefs }}
            - --no-cross-namespace-refs
            {{- end }}
            {{- include "hostmaster.extraArgs" $v.extraArgs | indent 12 }}
          ports:
            - name: events
              containerPort: 9090
            - name: receiver
              containerPort: 9292
            - name: health
              containerPort: 9440
            - name: metrics
              containerPort: 8080
          {{- include "hostmaster.container" (merge (dict "probes" "health") $part) | nindent 10 }}
          {{- include "hostmaster.lists" (dict "env" (prepend $v.env $namespace) "envFrom" $v.envFrom "volumeMounts" $v.extraVolumeMounts) | indent 10 }}
{{- end }}
