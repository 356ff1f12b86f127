blockers:
- cause: selector
  detail: the pod's nodeSelector asks for beta.kubernetes.io/os=linux; this node has
    no label beta.kubernetes.io/os
  nodeCount: 1
  nodes:
  - worker-1
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"beta.kubernetes.io/os":null,"kubernetes.io/os":"linux"}}}}}'
  impact: none
  nodes:
  - worker-1
  title: Correct beta.kubernetes.io/os=linux to kubernetes.io/os=linux
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"beta.kubernetes.io/os":"linux","kubernetes.io/os":null}}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          nodeSelector:
            beta.kubernetes.io/os: null
            kubernetes.io/os: linux
groupKey: selector/beta.kubernetes.io/os=linux
headline: the pod's nodeSelector asks for beta.kubernetes.io/os=linux, which no node
  has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: beta.kubernetes.io/os=linux
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a node with beta.kubernetes.io/os=linux
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the pod''s nodeSelector asks for beta.kubernetes.io/os=linux, which no node
  has: probably kubernetes.io/os=linux was meant'
totalNodes: 1
workload:
  kind: Deployment
  name: web
