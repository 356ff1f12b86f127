blockers:
- addedBy:
    kind: Webhook
  cause: resource
  detail: the pod requests 5 cpu, more than worker-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "4"
    requested: "5"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - change-admission
  appliedBy: admin
  commands:
  - kubectl get mutatingwebhookconfigurations
  detail: The template does not ask for it, so no change to the template helps.
  impact: none
  title: Find the webhook or policy that gives the pod a request of 5 cpu
  verified: false
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      cpu: "5"
    like: worker-1
    nodes: 1
  detail: 'More nodes like worker-1 would not help: even empty, it cannot hold one
    pod. The size is what must be allocatable, with room for its DaemonSets.'
  impact: none
  title: Add 1 node with at least 5 cpu
  verified: false
groupKey: resource/cpu
headline: the pod requests 5 cpu, more than worker-1 has at all (4 cpu)
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 5 cpu, more than worker-1 has at all (4 cpu); an admission
  webhook set that request
totalNodes: 1
why: An admission webhook set that request.
workload:
  kind: Deployment
  name: web
