blockers:
- cause: resource
  detail: the pod requests 1 cpu, and general-a has none free
  nodeCount: 3
  nodes:
  - general-a
  - general-b
  - general-c
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
- cause: pvc
  detail: the claim data has the volume data, which only nodes with kubernetes.io/hostname=general-a
    can reach
  nodeCount: 2
  nodes:
  - general-b
  - general-c
  pools:
  - general
cause: resource
fixes:
- actions:
  - investigate
  appliedBy: admin
  commands:
  - kubectl describe node general-a
  detail: The pod is tied to that node, so a new one would not help. Move a pod that
    can run elsewhere.
  impact: none
  title: Free 1 cpu on general-a
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - general-a
  pool: general
- failures:
  - cause: resource
    subject: cpu
  - cause: pvc
    subject: data
  nodeCount: 2
  nodes:
  - general-b
  - general-c
  pool: general
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 1 cpu, and general-a has none free
totalNodes: 3
workload:
  kind: Deployment
  name: web
