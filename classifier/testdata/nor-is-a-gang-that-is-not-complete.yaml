blockers:
- cause: other
  detail: the pod is of the PodGroup training, and the scheduler holds it until that
    exists and has its minCount of pods
  nodeCount: 0
cause: other
fixes:
- actions:
  - investigate
  appliedBy: team
  commands:
  - kubectl -n shop get podgroups
  detail: unpend does not read PodGroups.
  impact: none
  title: Check that the PodGroup training exists, and that all its pods were created
  verified: false
groupKey: other/shop/Deployment/web
namespace: shop
obstacle: the PodGroup shop/training
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod is of the PodGroup training, and the scheduler holds it until that
  exists and has its minCount of pods
totalNodes: 1
unchecked:
- The pod is scheduled together with its PodGroup, which unpend does not model, so
  no fix is verified.
workload:
  kind: Deployment
  name: web
