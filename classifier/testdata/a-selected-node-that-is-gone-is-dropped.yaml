blockers:
- cause: pvc
  detail: the claim data was to be provisioned for the node old, which is gone
  nodeCount: 1
  nodes:
  - worker-1
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl -n shop patch pvc data --type=merge -p '{"metadata":{"annotations":{"volume.kubernetes.io/selected-node":null}}}'
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Let the scheduler choose a node again for the claim data
  verified: true
  warning: There is no undo, as the scheduler then writes its new choice.
groupKey: pvc/claim/shop/data
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the claim shop/data
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data was to be provisioned for the node old, which is gone
totalNodes: 1
workload:
  kind: Deployment
  name: web
