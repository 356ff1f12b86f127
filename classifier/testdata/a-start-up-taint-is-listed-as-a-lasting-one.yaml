blockers:
- cause: taint
  detail: the pod does not tolerate the taint efs.csi.aws.com/agent-not-ready:NoExecute
    of the pool general
  newNode: true
  nodeCount: 0
  pools:
  - general
  taint:
    effect: NoExecute
    key: efs.csi.aws.com/agent-not-ready
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has only 200m free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: 200m
    requested: "1"
    resource: cpu
    total: "4"
cause: taint
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"template":{"spec":{"startupTaints":[{"effect":"NoExecute","key":"efs.csi.aws.com/agent-not-ready"}],"taints":null}}}}'
  detail: New nodes still get the taint, but Karpenter no longer expects pods to tolerate
    it. Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Move efs.csi.aws.com/agent-not-ready:NoExecute to the startupTaints of the
    pool general
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"template":{"spec":{"startupTaints":null,"taints":[{"effect":"NoExecute","key":"efs.csi.aws.com/agent-not-ready"}]}}}}'
  verified: true
groupKey: taint/efs.csi.aws.com/agent-not-ready:NoExecute
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: efs.csi.aws.com/agent-not-ready:NoExecute
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the taint efs.csi.aws.com/agent-not-ready:NoExecute
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'the pool general starts no node for the pod: it lists the start-up taint
  efs.csi.aws.com/agent-not-ready:NoExecute under taints, not startupTaints'
totalNodes: 1
workload:
  kind: Deployment
  name: web
