{{- if .Values.installDNSEndpointCRD }}
{{ .Files.Get "files/dnsendpoint-crd.yaml" }}
{{- end }}
