blockers:
- cause: pvc
  detail: the claim data names no storage class, and the cluster has no default one
    (there are block and file)
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl get storageclass
  detail: An unbound claim without one takes it in place.
  impact: none
  title: Set a storageClassName on the claim
  verified: false
- actions:
  - change-storage
  appliedBy: admin
  detail: Annotate it with storageclass.kubernetes.io/is-default-class=true. From
    Kubernetes 1.26, waiting claims then get it.
  impact: none
  title: Make a storage class the default
  verified: false
groupKey: pvc/no-default-class
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a default storage class
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names no storage class, and the cluster has no default one
  (there are block and file)
totalNodes: 1
workload:
  kind: Deployment
  name: web
