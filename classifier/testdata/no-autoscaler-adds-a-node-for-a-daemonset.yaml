blockers:
- cause: resource
  detail: the pod requests 500m cpu, and the only node of the pool general has only
    100m free
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: 100m
    requested: 500m
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - investigate
  appliedBy: admin
  commands:
  - kubectl describe node ip-10-0-0-1
  detail: The pod is tied to that node, so a new one would not help. Move a pod that
    can run elsewhere.
  impact: none
  title: Free 400m cpu on ip-10-0-0-1
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-0
pool: general
severity: critical
summary: the pod requests 500m cpu, and the only node of the pool general has only
  100m free
totalNodes: 1
workload:
  kind: DaemonSet
  name: web
