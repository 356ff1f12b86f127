blockers:
- cause: resource
  detail: Insufficient cpu
  nodeCount: 1
cause: resource
fixes:
- actions:
  - investigate
  appliedBy: team
  commands:
  - kubectl -n shop describe pod web-first-0
  detail: The pod requests more than is left on these nodes. Requests count, not usage.
    Compare them with Allocated resources in `kubectl describe node`.
  impact: none
  title: Lower the pod's requests, or add a node
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures: []
  nodeCount: 1
  nodes:
  - n1
obstacle: what the scheduler calls "Insufficient cpu"
pendingPods: 1
pods:
- web-first-0
schedulerDisagrees: true
schedulerMessage: '0/1 nodes are available: 1 Insufficient cpu.'
severity: critical
summary: 'the scheduler says: 1 Insufficient cpu'
totalNodes: 1
unchecked:
- unpend could not confirm "Insufficient cpu". The scheduler has the last word, so
  no fix is verified.
- The dump may lack objects of other namespaces, or the cluster has changed since
  the scheduler tried. `kubectl get pods -A -o yaml` would supply them.
workload:
  kind: Deployment
  name: web
