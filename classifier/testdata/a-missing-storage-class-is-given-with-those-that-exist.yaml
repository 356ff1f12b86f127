blockers:
- cause: pvc
  detail: the claim data names the storage class fast, which does not exist (there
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
  title: Create the storage class fast
  verified: false
groupKey: pvc/class/fast
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the missing storage class fast
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names the storage class fast, which does not exist (there
  is standard)
totalNodes: 1
workload:
  kind: Deployment
  name: web
