apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "unpend.metadata" . | nindent 2 }}
data:
  unpend.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
