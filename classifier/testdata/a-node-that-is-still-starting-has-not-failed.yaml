autoscaler:
  expectedBy: "2026-03-02T10:04:00Z"
  nodeComing: true
blockers:
- cause: node-unhealthy
  detail: 'worker-2 is marked not-ready: the node''s kubelet reports that it is not
    ready (worker-2 has Ready=False since 2026-03-02 10:00 UTC: KubeletNotReady)'
  nodeCount: 1
  nodes:
  - worker-2
  taint:
    effect: NoSchedule
    key: node.kubernetes.io/not-ready
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: node-unhealthy
fixes:
- actions:
  - wait
  appliedBy: team
  detail: That usually takes one to four minutes.
  impact: none
  title: 'Wait: a node is starting'
  verified: false
groupKey: node-unhealthy/not-ready
headline: a node is starting
namespace: shop
nodeGroups:
- failures:
  - cause: node-unhealthy
    subject: node.kubernetes.io/not-ready:NoSchedule
  nodeCount: 1
  nodes:
  - worker-2
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: nodes that are marked not-ready
pendingPods: 1
pods:
- web-again-0
severity: critical
summary: 'a node is starting; until then, worker-2 is marked not-ready: the node''s
  kubelet reports that it is not ready (worker-2 has Ready=False since 2026-03-02
  10:00 UTC: KubeletNotReady)'
totalNodes: 2
why: 'Until then, worker-2 is marked not-ready: the node''s kubelet reports that it
  is not ready (worker-2 has Ready=False since 2026-03-02 10:00 UTC: KubeletNotReady).'
workload:
  kind: Deployment
  name: web
