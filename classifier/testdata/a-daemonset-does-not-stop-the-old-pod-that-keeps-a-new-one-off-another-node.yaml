blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a zone with pods with app=web,
    which rules out worker-2 (the workload's own pod web-a-0 is on worker-1)
  nodeCount: 1
  nodes:
  - worker-2
cause: pod-affinity
fixes:
- actions:
  - investigate
  appliedBy: team
  detail: The pod is tied to its node, so a new one would not help.
  impact: none
  title: Move the workload's own pod web-a-0, or loosen the rule
  verified: false
groupKey: pod-affinity/shop/DaemonSet/web
headline: its anti-affinity rules out each zone that has pods with app=web
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: topology.kubernetes.io/zone
  nodeCount: 1
  nodes:
  - worker-2
obstacle: the pod affinity of shop/DaemonSet/web
pendingPods: 1
pods:
- web-b-0
severity: info
summary: by its anti-affinity, the pod may not share a zone with pods with app=web,
  which rules out worker-2 (the workload's own pod web-a-0 is on worker-1)
totalNodes: 2
why: The workload's own pod web-a-0 is on worker-1.
workload:
  kind: DaemonSet
  name: web
