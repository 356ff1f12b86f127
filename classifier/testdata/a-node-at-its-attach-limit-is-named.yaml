blockers:
- cause: pvc
  detail: worker-1 cannot attach another volume of disk.example.com for the claim
    data (the limit on worker-1 is 1)
  nodeCount: 1
  nodes:
  - worker-1
cause: pvc
fixes:
- appliedBy: admin
  detail: The limit usually follows from the instance type.
  title: Add a node, or move pods with volumes off one
  verified: false
groupKey: pvc/attach-limit/disk.example.com
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: disk.example.com
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the attach limit of disk.example.com
pendingPods: 1
pods:
- web-first-0
summary: worker-1 cannot attach another volume of disk.example.com for the claim data
  (the limit on worker-1 is 1)
totalNodes: 1
workload:
  kind: Deployment
  name: web
