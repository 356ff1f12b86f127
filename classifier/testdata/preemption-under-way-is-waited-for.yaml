blockers:
- cause: resource
  detail: the pod requests 3 cpu, and worker-1 has only 2 free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "2"
    requested: "3"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - wait
  appliedBy: team
  commands:
  - kubectl get pods -A --field-selector spec.nodeName=worker-1
  detail: That takes as long as their grace periods. If they stay Terminating, look
    at their finalizers and the node's kubelet.
  impact: none
  title: 'Wait: the scheduler is evicting pods of lower priority from worker-1'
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
priorityClass: high
severity: critical
summary: the pod requests 3 cpu, and worker-1 has only 2 free
totalNodes: 1
workload:
  kind: Deployment
  name: web
