blockers:
- cause: resource
  detail: the pods on worker-1 request more memory than there is, and before 1.27
    the scheduler then refuses even a pod that requests none
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- appliedBy: admin
  commands:
  - kubectl describe node worker-1
  detail: A node gets that full when it shrinks, or when pods are put on it without
    the scheduler.
  title: Add a node, or move pods off worker-1
  verified: false
groupKey: resource/memory
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: memory
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of memory
pendingPods: 1
pods:
- web-first-0
summary: the pods on worker-1 request more memory than there is, and before 1.27 the
  scheduler then refuses even a pod that requests none
totalNodes: 1
workload:
  kind: Deployment
  name: web
