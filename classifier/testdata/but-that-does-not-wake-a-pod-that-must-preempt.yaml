blockers:
- cause: pvc
  detail: the claim data was to be provisioned for the node old, which is gone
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
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl -n shop patch pvc data --type=merge -p '{"metadata":{"annotations":{"volume.kubernetes.io/selected-node":null}}}'
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: eviction
  nodes:
  - worker-1
  title: Let the scheduler choose a node again for the claim data
  verified: false
  victims:
  - namespace: other
    node: worker-1
  warning: 'The scheduler then evicts a pod in the namespace other from worker-1,
    unless a disruption budget, which could not be read, steers it to others. There
    is no undo, as the scheduler then writes its new choice. The pod may wait five
    minutes: the scheduler has found the nodes full, and does not look again when
    its storage changes.'
groupKey: pvc/claim/shop/data
headline: the claim data was to be provisioned for the node old, which is gone
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the claim shop/data
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the claim data was to be provisioned for the node old, which is gone; also
  in the way: too little free cpu'
totalNodes: 1
why: 'Also in the way: too little free cpu.'
workload:
  kind: Deployment
  name: web
