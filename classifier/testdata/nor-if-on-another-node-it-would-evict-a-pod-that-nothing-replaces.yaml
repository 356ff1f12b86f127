blockers:
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - investigate
  appliedBy: admin
  commands:
  - kubectl describe node worker-1
  detail: The pod is tied to that node, so a new one would not help. Move a pod that
    can run elsewhere.
  impact: none
  title: Free 1 cpu on worker-1
  verified: false
  warning: That frees one pod. The DaemonSet's pods are also stuck on 1 other node.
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
pendingPods: 2
pods:
- agent-0
- agent-1
severity: critical
summary: the pod requests 1 cpu, and worker-1 has none free
totalNodes: 3
workload:
  kind: DaemonSet
  name: agent
