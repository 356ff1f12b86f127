{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $ingress := list }}
{{- if $policy.metricsFrom }}
{{- $ingress = append $ingress (dict "from" $policy.metricsFrom "ports" (list (dict "port" "http"))) }}
{{- end }}
{{- if and $policy.natsFrom (include "unpend.servesNATS" .) }}
{{- $ingress = append $ingress (dict "from" $policy.natsFrom "ports" (list (dict "port" "nats"))) }}
{{- end }}
{{- if and $policy.webFrom (.Values.web).enabled }}
{{- $ingress = append $ingress (dict "from" $policy.webFrom "ports" (list (dict "port" "web"))) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "unpend.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "unpend.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    {{- toYaml $ingress | nindent 4 }}
  {{- with $policy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
