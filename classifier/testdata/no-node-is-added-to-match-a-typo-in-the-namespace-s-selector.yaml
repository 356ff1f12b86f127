blockers:
- addedBy:
    kind: Namespace
    name: shop
  cause: selector
  detail: the namespace shop adds tier=generl to the pod's nodeSelector; this node
    has tier=general (1)
  nodeCount: 1
  nodes:
  - worker-1
cause: selector
fixes:
- actions:
  - change-admission
  appliedBy: admin
  detail: Pods get it as they are created, so the stuck ones must be deleted afterwards.
  impact: none
  title: Correct tier=generl to tier=general in the namespace shop
  verified: false
groupKey: selector/tier=generl
headline: the namespace shop adds tier=generl to the pod's nodeSelector, which no
  node has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: tier=generl
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a node with tier=generl
pendingPods: 1
pods:
- web
severity: warning
summary: 'the namespace shop adds tier=generl to the pod''s nodeSelector, which no
  node has: probably tier=general was meant'
totalNodes: 1
why: Probably tier=general was meant.
workload:
  kind: Pod
  name: web
