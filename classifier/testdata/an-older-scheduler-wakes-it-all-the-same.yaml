blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a node with pods with app=web,
    which rules out worker-1 (the workload's own old pod web-first-0 is on worker-1)
  nodeCount: 1
  nodes:
  - worker-1
cause: pod-affinity
fixes:
- actions:
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
  impact: downtime
  nodes:
  - worker-1
  title: 'Let the rollout make room with maxUnavailable: 1'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"25%"}}}}'
  verified: true
  warning: 'This means downtime: the running pods stop before the new ones are up.'
  yaml: |
    spec:
      strategy:
        rollingUpdate:
          maxUnavailable: 1
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: worker-1
    nodes: 1
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 1 node like worker-1
  verified: false
groupKey: pod-affinity/shop/Deployment/web
headline: its anti-affinity rules out each node that has pods with app=web
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: kubernetes.io/hostname
  nodeCount: 1
  nodes:
  - worker-1
notes:
- A rollout is under way. Its old pods keep running until new ones are up, as maxUnavailable
  comes to 0.
obstacle: the pod affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-second-0
severity: info
summary: by its anti-affinity, the pod may not share a node with pods with app=web,
  which rules out worker-1 (the workload's own old pod web-first-0 is on worker-1)
totalNodes: 1
why: The workload's own old pod web-first-0 is on worker-1.
workload:
  kind: Deployment
  name: web
