blockers:
- cause: pvc
  detail: the claim data names the storage class manual, which does not exist (there
    is standard)
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl get storageclass
  detail: A claim's class cannot be changed, so delete the claim and create it again.
    It is unbound, so it holds no data.
  impact: none
  title: Recreate the claim with a storage class that exists
  verified: false
- actions:
  - change-storage
  appliedBy: admin
  impact: none
  title: Create the storage class manual
  verified: false
groupKey: pvc/class/manual
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
notes:
- The volume disk lacks the claim's access mode.
obstacle: the missing storage class manual
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names the storage class manual, which does not exist (there
  is standard)
totalNodes: 1
workload:
  kind: Deployment
  name: web
