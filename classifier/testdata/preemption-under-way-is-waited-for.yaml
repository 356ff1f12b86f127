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
  detail: Its grace period ended at 2026-03-02 09:00 UTC. If it stays Terminating
    after that, look at its finalizers and the node's kubelet.
  impact: none
  title: 'Wait for a pod in the namespace other to stop: the scheduler has preempted
    it on worker-1'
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
