image:
  # No image is published. Build the Dockerfile, push it where your nodes can pull, and name it here.
  repository: unpend
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# unpend's config file. The chart itself sets http, leaderElection, nats.listen and nats.dataDir.
# An edit is reloaded in place; only a key that needs a restart replaces the pod.
config:
  log:
    level: info
  # cluster: prod-eu
  # slack:
  #   channel: "#platform"
  # nats:
  #   url: nats://nats.nats:4222

# A Secret in the release's namespace. Its keys SLACK_BOT_TOKEN, SLACK_APP_TOKEN, SLACK_WEBHOOK_URL, ALERTMANAGER_PASSWORD,
# ALERTMANAGER_TOKEN, NATS_TOKEN and UNPEND_NATS_URL become variables, and every key is a file in /etc/unpend/secrets.
# Empty means the Secret with the Deployment's name, if there is one.
existingSecret: ""

# More than one needs config.nats.url. One is the leader, and the others stand by.
replicas: 1

# Keeps the embedded NATS server's store when the pod is replaced. Without it, the store is an emptyDir.
persistence:
  enabled: false
  existingClaim: ""
  # Empty means the cluster's default.
  storageClass: ""
  size: 1Gi

serviceAccount:
  create: true
  # Empty means the Deployment's name.
  name: ""
  annotations: {}

rbac:
  create: true
  # Resources to grant no access to. unpend logs what it then cannot check. Omitting leases and configmaps drops the
  # two Roles in kube-system.
  omit: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap with grafana-dashboard.json, for the sidecar of Grafana's chart.
grafanaDashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# Serves the read-only page on port 8080 of the Service. It shows every team's incidents, so the pod waits for
# WEB_PASSWORD in the Secret, unless config.web has a passwordFile or behindProxy.
web:
  enabled: false

networkPolicy:
  enabled: false
  # Who may reach /metrics, and the embedded NATS server once it has subscribers. An empty list admits nobody.
  metricsFrom:
    - namespaceSelector: {}
  natsFrom:
    - podSelector: {}
  # Who may reach the page. With config.web.behindProxy, name the proxy alone.
  webFrom: []
  # Empty leaves egress open. Rules must allow DNS, the API server, Slack, and any Alertmanager or external NATS.
  egress: []

resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 512Mi

# unpend has to start on a cluster where nothing else does, so it may use a control-plane node. It prefers a worker.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
  - {key: CriticalAddonsOnly, operator: Exists}
nodeSelector: {}
# Replaces the chart's own: no Windows node, a worker if possible, and replicas apart if possible.
affinity: {}
priorityClassName: ""

# On OpenShift, the IDs that are still 65532 are left out, and the namespace's own are assigned.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
podLabels: {}

# Such as HTTPS_PROXY, or a volume with your proxy's certificate.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
