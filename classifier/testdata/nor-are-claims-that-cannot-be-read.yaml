blockers:
- cause: device
  detail: the scheduler has not looked at the pod, which it does only once the pod's
    ResourceClaims exist
  nodeCount: 0
cause: device
fixes:
- actions:
  - investigate
  appliedBy: team
  commands:
  - kubectl -n shop get resourceclaims,resourceclaimtemplates
  impact: none
  title: Check that the claims and templates which the pod names exist
  verified: false
groupKey: device/shop/Deployment/web
namespace: shop
obstacle: the ResourceClaims of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the scheduler has not looked at the pod, which it does only once the pod's
  ResourceClaims exist
totalNodes: 1
unchecked:
- The devices that the pod claims through DRA could not be checked, so no fix is verified.
  `kubectl get deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates
  -A -o yaml` would supply them.
workload:
  kind: Deployment
  name: web
