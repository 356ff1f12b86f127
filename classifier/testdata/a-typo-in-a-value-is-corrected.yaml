blockers:
- cause: selector
  detail: the pod's node affinity asks for disk=SSD; these nodes have disk=hdd (1)
    and disk=ssd (1)
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"disk","operator":"In","values":["ssd"]}]}]}}}}}}}'
  impact: none
  nodes:
  - worker-1
  title: Correct disk=SSD to disk=ssd
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"disk","operator":"In","values":["SSD"]}]}]}}}}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchExpressions:
                  - key: disk
                    operator: In
                    values:
                    - ssd
groupKey: selector/disk=SSD
headline: the pod's node affinity asks for disk=SSD, which no node has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: disk=SSD
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
obstacle: the lack of a node with disk=SSD
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the pod''s node affinity asks for disk=SSD, which no node has: probably
  disk=ssd was meant'
totalNodes: 2
workload:
  kind: Deployment
  name: web
