blockers:
- cause: device
  detail: no claim has been made for the pod from the ResourceClaimTemplate gpus,
    and the scheduler waits for that
  nodeCount: 0
cause: device
fixes:
- actions:
  - investigate
  appliedBy: team
  commands:
  - kubectl -n shop describe pod web-first-0
  detail: A quota or a webhook may refuse the claim. With no such event, ask an admin
    about kube-controller-manager.
  impact: none
  title: Look for a FailedResourceClaimCreation event on the pod
  verified: false
groupKey: device/claim/shop/gpus
namespace: shop
obstacle: the ResourceClaimTemplate shop/gpus
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: no claim has been made for the pod from the ResourceClaimTemplate gpus, and
  the scheduler waits for that
totalNodes: 2
workload:
  kind: Deployment
  name: web
