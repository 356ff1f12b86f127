blockers:
- cause: cordon
  detail: worker-1 is cordoned, since 2026-03-02 10:00 UTC
  nodeCount: 1
  nodes:
  - worker-1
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
cause: cordon
fixes:
- actions:
  - wait
  appliedBy: admin
  commands:
  - kubectl get nodes --field-selector spec.unschedulable=true
  detail: A node that an autoscaler or an upgrade is draining should be left to go.
  impact: none
  title: Finish the maintenance and uncordon the nodes
  verified: false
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
groupKey: cordon
headline: worker-1 is cordoned
namespace: shop
nodeGroups:
- failures:
  - cause: cordon
    subject: cordoned
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the cordon on worker-1
pendingPods: 1
pods:
- web-again-0
severity: critical
summary: 'worker-1 is cordoned; also in the way: too little free cpu'
totalNodes: 1
why: 'Also in the way: too little free cpu.'
workload:
  kind: Deployment
  name: web
