apiVersion: v1
kind: Service
metadata:
  {{- include "unpend.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "unpend.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 9464, targetPort: http}
    {{- if include "unpend.servesNATS" . }}
    - {name: nats, port: 4222, targetPort: nats}
    {{- end }}
    {{- if (.Values.web).enabled }}
    - {name: web, port: 8080, targetPort: web}
    {{- end }}
