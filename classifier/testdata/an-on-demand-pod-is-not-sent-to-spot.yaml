blockers:
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.sh/capacity-type=on-demand, and
    the pool general offers only karpenter.sh/capacity-type=spot
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.sh/capacity-type=on-demand; this
    node has karpenter.sh/capacity-type=spot (1)
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
cause: selector
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/key","value":"karpenter.sh/capacity-type"},{"op":"add","path":"/spec/template/spec/requirements/0/values/1","value":"on-demand"}]'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Let the pool general use on-demand
  undo:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/values/1","value":"on-demand"},{"op":"remove","path":"/spec/template/spec/requirements/0/values/1"}]'
  verified: true
  warning: The pool's other pods may then get such nodes too. Its present nodes stay.
groupKey: selector/karpenter.sh/capacity-type=on-demand
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: karpenter.sh/capacity-type=on-demand
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: karpenter.sh/capacity-type=on-demand
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: the lack of a node with karpenter.sh/capacity-type=on-demand
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod's nodeSelector asks for karpenter.sh/capacity-type=on-demand, and
  the pool general offers only karpenter.sh/capacity-type=spot
totalNodes: 1
workload:
  kind: Deployment
  name: web
