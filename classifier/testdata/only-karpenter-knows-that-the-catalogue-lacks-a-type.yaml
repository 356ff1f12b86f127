autoscaler:
  message: Failed to schedule pod, no instance type met all requirements, requirements=karpenter.sh/nodepool
    In [general]
  name: Karpenter
  nodeComing: false
blockers:
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.k8s.aws/instance-family=m9z, and
    Karpenter finds no such machine for the pool general
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl describe nodepool general
  impact: none
  title: Check that the cloud offers karpenter.k8s.aws/instance-family=m9z with the
    other requirements of the pool general
  verified: false
groupKey: selector/karpenter.k8s.aws/instance-family=m9z
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: karpenter.k8s.aws/instance-family=m9z
  newNode: true
  nodeCount: 0
  pool: general
notes:
- The API does not show which machines the cloud offers. This rests on Karpenter starting
  none in the pool general, whose rules allow the pod.
obstacle: the lack of a node with karpenter.k8s.aws/instance-family=m9z
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod's nodeSelector asks for karpenter.k8s.aws/instance-family=m9z, and
  Karpenter finds no such machine for the pool general
totalNodes: 0
workarounds:
- actions:
  - drop-selector
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":null}}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Drop the requirement karpenter.k8s.aws/instance-family=m9z
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"karpenter.k8s.aws/instance-family":"m9z"}}}}}'
  verified: true
  warning: The pods may then run on nodes that lack whatever that requirement was
    there for.
  yaml: |
    spec:
      template:
        spec:
          nodeSelector: null
workload:
  kind: Deployment
  name: web
