blockers:
- addedBy:
    kind: Namespace
    name: shop
  cause: selector
  detail: the namespace shop adds tier=Apps to the pod's nodeSelector; this node has
    tier=apps (1)
  nodeCount: 1
  nodes:
  - worker-1
cause: selector
fixes:
- actions:
  - change-admission
  - correct
  appliedBy: admin
  commands:
  - kubectl patch namespace shop --type=merge -p '{"metadata":{"annotations":{"scheduler.alpha.kubernetes.io/node-selector":"tier=apps"}}}'
  - kubectl -n shop delete pod web-first-0 --ignore-not-found --wait=false
  detail: Pods get it as they are created, so the stuck ones must be deleted.
  impact: none
  nodes:
  - worker-1
  title: Correct tier=Apps to tier=apps in the namespace shop
  undo:
  - kubectl patch namespace shop --type=merge -p '{"metadata":{"annotations":{"scheduler.alpha.kubernetes.io/node-selector":"tier=Apps"}}}'
  verified: true
  warning: This holds for every new pod of the namespace.
groupKey: selector/tier=Apps
headline: the namespace shop adds tier=Apps to the pod's nodeSelector, which no node
  has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: tier=Apps
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a node with tier=Apps
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the namespace shop adds tier=Apps to the pod''s nodeSelector, which no node
  has: probably tier=apps was meant'
totalNodes: 1
workload:
  kind: Deployment
  name: web
