# yaml-language-server: $schema=config.schema.json
#
# Every setting of unpend. All are optional, so copy only what you need.
# Secrets never go here: set SLACK_BOT_TOKEN and its kin, or name the files that hold them.

cluster: prod-eu # shown in alerts, and part of every NATS subject
role: all # or watcher or notifier, which share a NATS server

namespaces:
  include: [] # empty: all of them
  exclude: ["preview-*"]

noise:
  pendingFor: 1m # stuck this long before its alert
  autoscalerGrace: 10m # the longest wait while a node is on its way
  resolveAfter: 15s # Ready this long before it counts
  stalledAfter: 5m # on a node, but not Ready
  remindEvery: 4h # 0s: never
  storm: # this many workloads behind one obstacle become one message
    workloads: 10
    window: 15s
  siblings: # pods, Jobs and custom resources with one value of such a label share a message
    labels: [actions.github.com/scale-set-name, dag_id, example.com/batch-id] # replaces the built-in list
  overrides: # for each key, the first match that sets it wins
    - match: {namespaces: ["ci-*"], causes: [resource]}
      pendingFor: 15m
      autoscalerGrace: 30m
      remindEvery: 0s
    - match: {labels: {app.kubernetes.io/component: database}}
      resolveAfter: 1m
      stalledAfter: 20m
    - match: {namespaces: [sandbox]}
      mute: true
    - match: {pools: [batch], kinds: [Job, CronJob]}
      mute: true
      during: {days: [sat, sun], from: "02:00", to: "06:00", zone: Europe/Berlin}
    - match: {causes: [cordon], severities: [warning, info], priorityClasses: ["low-*"]}
      pendingFor: 30m
      until: 2027-01-15T18:00:00Z

routes: # the first match that has a channel or a webhook wins
  - match: {clusters: ["prod-*"], labels: {team: payments}}
    channel: "#payments" # without the quotes, this would be a comment
    mention: S012AB3CD # the ID of a user or a user group
    adminChannel: "#platform" # gets what only an admin can fix
    adminMention: S045EF6GH
  - channel: "#team-{label:team}" # one route for every team
  # - match: {namespaces: [partner]}
  #   webhookURLFile: /etc/unpend/secrets/partner-webhook

taints:
  hideValues: false
  known: # goes before the built-in table
    - key: example.com/burn-in
      meaning: the node's hardware is still being tested
      advice: Wait for the test to end.
      tolerate: never # or warn or freely
    - {key: dedicated, value: vault, tolerate: never} # only this value

advice:
  never: # actions that no fix or workaround may take
    - actions: [lower-request, untaint]
      match: {namespaces: ["payments-*"]}
  poolLabels: [example.com/pool] # besides those of Karpenter and the clouds
  operators: # where a custom resource keeps its pods' settings
    - {group: example.com, kind: Worker, podSpec: spec.template.spec}
    - group: example.com
      kind: Cache
      tolerations: spec.pod.tolerations
      nodeSelector: spec.pod.nodeSelector
      affinity: spec.pod.affinity
      topologySpreadConstraints: spec.pod.spread
      schedulerName: spec.pod.schedulerName
      resources: spec.resources
      container: cache # whose resources those are

slack:
  channel: "#platform" # for alerts that nothing else claims
  apiURL: https://slack.com/api/
  allowedChannels: ["#team-*"] # what annotations and templates may name; empty: any
  snoozeFor: 1d
  links:
    - match: {causes: [pvc]}
      title: Storage runbook
      url: "https://wiki.example.com/storage?cluster={cluster}&namespace={namespace}"
  botTokenFile: "" # or SLACK_BOT_TOKEN
  appTokenFile: "" # or SLACK_APP_TOKEN, for buttons and /unpend
  webhookURLFile: "" # or SLACK_WEBHOOK_URL

alertmanager: # for pagers, other chats and mail
  url: [] # such as http://alertmanager.monitoring:9093; empty: off
  user: ""
  passwordFile: "" # or ALERTMANAGER_PASSWORD
  tokenFile: "" # or ALERTMANAGER_TOKEN
  tls:
    caFile: ""
    certFile: ""
    keyFile: ""

web: # the read-only page
  listen: "" # empty: off. Such as 127.0.0.1:8080
  externalURL: "" # where people reach it; alerts link there
  # Beyond loopback, one of these:
  passwordFile: "" # or WEB_PASSWORD
  behindProxy: false

history: # for unpend report, unpend config backtest and the page
  keepFor: 90d
  maxBytes: 128Mi

nats:
  url: "" # empty: run the embedded server
  domain: "" # the JetStream domain, as when url is a leaf node
  replicas: 1
  retention:
    maxAge: 7d
    maxBytes: 256Mi
  bucketMaxBytes: 64Mi # only in an account that requires a size
  # For the embedded server:
  listen: 127.0.0.1:4222
  dataDir: "" # empty: the user's state directory
  # subscribers:
  #   - user: automation
  #     passwordFile: /etc/unpend/secrets/automation-password
  # For logging in to the server at url:
  credsFile: ""
  nkeyFile: ""
  tokenFile: "" # or NATS_TOKEN
  tls:
    caFile: ""
    certFile: ""
    keyFile: ""

leaderElection: # several replicas, one leader; needs nats.url
  enabled: false
  namespace: "" # empty: the pod's own
  name: unpend

http:
  listen: 127.0.0.1:9464 # /healthz, /readyz and /metrics

log:
  level: info # or debug, warn or error
  format: text # or json
