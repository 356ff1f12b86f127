blockers:
- cause: resource
  detail: the pod requests 2 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "2"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - wait
  appliedBy: team
  commands:
  - kubectl get pods -A --field-selector spec.nodeName=worker-1
  detail: Its grace period ends at 2026-03-03 09:00 UTC. If it stays Terminating after
    that, look at its finalizers and the node's kubelet.
  impact: none
  title: 'Wait for the pod slow to stop: the scheduler has preempted it on worker-1'
  verified: false
groupKey: resource/cpu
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
preempting: true
priority: 1000
priorityClass: urgent
severity: critical
summary: the pod requests 2 cpu, and worker-1 has none free
totalNodes: 1
workload:
  kind: Deployment
  name: web
