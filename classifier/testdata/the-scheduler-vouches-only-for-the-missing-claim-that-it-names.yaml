blockers:
- cause: pvc
  detail: the claim logs does not exist in the namespace shop
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - wait
  appliedBy: team
  commands:
  - kubectl -n shop get pods
  detail: It goes on as its new pods become Ready.
  impact: none
  title: 'Wait: the Deployment is replacing these pods with ones that fit'
  verified: false
groupKey: pvc/claim/shop/logs
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: logs
  nodeCount: 1
  nodes:
  - n1
obstacle: the claim shop/logs
pendingPods: 1
pods:
- web-first-0
schedulerMessage: '0/1 nodes are available: persistentvolumeclaim "logs" not found.'
severity: critical
summary: the claim logs does not exist in the namespace shop
totalNodes: 1
unchecked:
- The pod's volumes could not be checked, so no fix is verified. `kubectl get persistentvolumeclaims,persistentvolumes,storageclasses
  -A -o yaml` would supply them.
workload:
  kind: Deployment
  name: web
