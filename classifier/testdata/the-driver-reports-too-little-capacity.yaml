blockers:
- cause: pvc
  detail: the claim data needs 1Gi of the class thin, whose driver reports a capacity
    of at most 512Mi for worker-1
  nodeCount: 1
  nodes:
  - worker-1
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl get csistoragecapacities -A -o custom-columns=CLASS:.storageClassName,CAPACITY:.capacity,NODES:.nodeTopology.matchLabels
  detail: 'If there is room, disk.example.com reports it wrongly: read its log. The
    claim can be made smaller only by creating it again.'
  impact: none
  title: Free or add storage for the class thin
  verified: false
groupKey: pvc/capacity/thin
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of storage of the class thin
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data needs 1Gi of the class thin, whose driver reports a capacity
  of at most 512Mi for worker-1
totalNodes: 1
workload:
  kind: Deployment
  name: web
