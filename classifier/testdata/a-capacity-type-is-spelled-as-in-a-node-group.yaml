blockers:
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.sh/capacity-type=ON_DEMAND, and
    the pool general offers only karpenter.sh/capacity-type in (spot, on-demand)
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.sh/capacity-type=ON_DEMAND; this
    node has karpenter.sh/capacity-type=spot (1)
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"karpenter.sh/capacity-type":"on-demand"}}}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Correct karpenter.sh/capacity-type=ON_DEMAND to karpenter.sh/capacity-type=on-demand
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"karpenter.sh/capacity-type":"ON_DEMAND"}}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          nodeSelector:
            karpenter.sh/capacity-type: on-demand
groupKey: selector/karpenter.sh/capacity-type=ON_DEMAND
headline: the pod's nodeSelector asks for karpenter.sh/capacity-type=ON_DEMAND, which
  no node or pool has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: karpenter.sh/capacity-type=ON_DEMAND
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: karpenter.sh/capacity-type=ON_DEMAND
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: the lack of a node with karpenter.sh/capacity-type=ON_DEMAND
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the pod''s nodeSelector asks for karpenter.sh/capacity-type=ON_DEMAND, which
  no node or pool has: probably karpenter.sh/capacity-type=on-demand was meant, as
  in the pool general'
totalNodes: 1
workload:
  kind: Deployment
  name: web
