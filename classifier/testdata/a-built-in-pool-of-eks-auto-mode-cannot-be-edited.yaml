blockers:
- cause: selector
  detail: the pod's nodeSelector asks for role=frontend, and the pool general-purpose
    does not define the label role
  newNode: true
  nodeCount: 0
  pools:
  - general-purpose
cause: selector
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe nodepool general-purpose
  impact: none
  title: Add a pool that offers role=frontend
  verified: false
groupKey: selector/role=frontend
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: role=frontend
  newNode: true
  nodeCount: 0
  pool: general-purpose
obstacle: the lack of a node with role=frontend
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod's nodeSelector asks for role=frontend, and the pool general-purpose
  does not define the label role
totalNodes: 0
workarounds:
- actions:
  - drop-selector
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"role":null}}}}}'
  detail: Karpenter then adds to the pool general-purpose, and the cloud must still
    deliver the machines.
  impact: none
  pools:
  - general-purpose
  title: Drop the requirement role=frontend
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"role":"frontend"}}}}}'
  verified: true
  warning: The pods may then run on nodes that lack whatever that requirement was
    there for.
  yaml: |
    spec:
      template:
        spec:
          nodeSelector:
            role: null
workload:
  kind: Deployment
  name: web
