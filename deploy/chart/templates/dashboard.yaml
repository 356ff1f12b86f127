{{- if (.Values.grafanaDashboard).enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "unpend.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml .Values.grafanaDashboard.labels | nindent 4 }}
data:
  unpend.json: {{ .Files.Get "grafana-dashboard.json" | quote }}
{{- end }}
