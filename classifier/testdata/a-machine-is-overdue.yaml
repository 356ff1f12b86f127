blockers:
- cause: pool-unhealthy
  detail: 'a machine of the pool general has been starting since 2026-03-02 09:00
    UTC, and has yet to register as a working node: Node not registered with cluster'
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
  - kubectl describe nodeclaim general-00000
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
summary: 'a machine of the pool general has been starting since 2026-03-02 09:00 UTC,
  and has yet to register as a working node: Node not registered with cluster'
totalNodes: 0
workload:
  kind: Deployment
  name: web
