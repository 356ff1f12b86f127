autoscaler:
  message: 'Pod should schedule on: nodeclaim/general-00000'
  name: Karpenter
  nodeComing: false
blockers:
- cause: pool-unhealthy
  detail: 'the machines of the pool general launch, but do not register as working
    nodes: RegistrationFailed: Failed to register node'
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: no-nodes
  detail: the cluster has no nodes
  nodeCount: 0
cause: pool-unhealthy
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  detail: Read a machine's console or its kubelet's log. It is often the node's role,
    the route to the API server, or the image.
  impact: none
  title: Find out why the machines of the pool general do not join the cluster
  verified: false
groupKey: pool-unhealthy/general
namespace: shop
obstacle: the unhealthy pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'the machines of the pool general launch, but do not register as working
  nodes: RegistrationFailed: Failed to register node'
totalNodes: 0
workload:
  kind: Deployment
  name: web
