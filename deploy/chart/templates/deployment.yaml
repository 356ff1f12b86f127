{{- $name := include "unpend.name" . }}
{{- $external := include "unpend.externalNATS" . }}
{{- $annotations := dict }}
{{- if not (or $external .Values.persistence.enabled) }}
{{- /* cluster-autoscaler would otherwise never remove the node that holds the emptyDir. */}}
{{- $annotations = dict "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes" "data" }}
{{- end }}
{{- $secret := .Values.existingSecret | default $name }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "unpend.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $external }}
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    {{- else }}
    # Two pods with a store each would both send every alert.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "unpend.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "unpend.selector" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/restart: {{ include "unpend.restartChecksum" . | quote }}
        {{- with mergeOverwrite $annotations (.Values.podAnnotations | default dict) }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "unpend.serviceAccount" . }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      securityContext:
        {{- include "unpend.podSecurityContext" . | nindent 8 }}
      containers:
        - name: unpend
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run]
          # Variables rather than flags, so that unpend doctor in this container has the same settings.
          env:
            - name: UNPEND_CONFIG
              value: /etc/unpend/config/unpend.yaml
            - name: UNPEND_HTTP_LISTEN
              value: ":9464"
            {{- if $external }}
            - name: UNPEND_LEADER_ELECTION_ENABLED
              value: "true"
            - name: UNPEND_LEADER_ELECTION_NAME
              value: {{ $name }}
            {{- else }}
            - name: UNPEND_NATS_DATA_DIR
              value: /var/lib/unpend
            {{- end }}
            {{- if include "unpend.servesNATS" . }}
            - name: UNPEND_NATS_LISTEN
              value: ":4222"
            {{- end }}
            {{- $web := .Values.config.web | default dict }}
            {{- /* helm upgrade --reuse-values brings none of the chart's newer defaults. */}}
            {{- if (.Values.web).enabled }}
            - name: UNPEND_WEB_LISTEN
              value: ":8080"
            - name: WEB_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: WEB_PASSWORD, optional: {{ or $web.passwordFile $web.behindProxy | empty | not }}}
            {{- end }}
            {{- $keys := list "SLACK_BOT_TOKEN" "SLACK_APP_TOKEN" "SLACK_WEBHOOK_URL" "ALERTMANAGER_PASSWORD" "ALERTMANAGER_TOKEN" }}
            {{- if $external }}{{ $keys = concat $keys (list "NATS_TOKEN" "UNPEND_NATS_URL") }}{{ end }}
            {{- range $keys }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: {{ . }}, optional: true}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - name: http
              containerPort: 9464
            {{- if include "unpend.servesNATS" . }}
            - name: nats
              containerPort: 4222
            {{- end }}
            {{- if (.Values.web).enabled }}
            - name: web
              containerPort: 8080
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/unpend/config, readOnly: true}
            - {name: secrets, mountPath: /etc/unpend/secrets, readOnly: true}
            {{- if not $external }}
            - {name: data, mountPath: /var/lib/unpend}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        - name: secrets
          secret:
            secretName: {{ quote $secret }}
            optional: {{ not .Values.existingSecret }}
        {{- if not $external }}
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $name | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/os, operator: NotIn, values: [windows]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}
                  - {key: node-role.kubernetes.io/master, operator: DoesNotExist}
        {{- if $external }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "unpend.selector" . | nindent 20 }}
        {{- end }}
        {{- end }}
