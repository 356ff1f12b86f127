blockers:
- cause: selector
  detail: the first term of the pod's node affinity asks for karpenter.sh/nodepool=batch,
    which leaves no pool, so Karpenter ignores the pod
  newNode: true
  nodeCount: 0
  pools:
  - apps
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.sh/nodepool=apps, and the pool
    batch offers only karpenter.sh/nodepool=batch
  newNode: true
  nodeCount: 0
  pools:
  - batch
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  detail: The scheduler takes any term, but Karpenter decides by the first whether
    the pod is its business.
  impact: none
  title: Put the term that asks for karpenter.sh/nodepool=batch last
  verified: false
groupKey: selector/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: karpenter.sh/nodepool=batch
  newNode: true
  nodeCount: 0
  pool: apps
- failures:
  - cause: selector
    subject: karpenter.sh/nodepool=batch
  - cause: selector
    subject: karpenter.sh/nodepool=apps
  newNode: true
  nodeCount: 0
  pool: batch
obstacle: the node affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
pool: apps
severity: critical
summary: the first term of the pod's node affinity asks for karpenter.sh/nodepool=batch,
  which leaves no pool, so Karpenter ignores the pod
totalNodes: 0
workload:
  kind: Deployment
  name: web
