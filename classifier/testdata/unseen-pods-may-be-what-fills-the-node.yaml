blockers:
- cause: resource
  detail: Insufficient cpu
  nodeCount: 1
- cause: taint
  detail: 'node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }'
  nodeCount: 1
  taint:
    key: node-role.kubernetes.io/control-plane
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
  - worker-1
- failures:
  - cause: taint
    subject: node-role.kubernetes.io/control-plane:NoSchedule
  nodeCount: 1
  nodes:
  - control-1
obstacle: what the scheduler calls "Insufficient cpu"
pendingPods: 1
pods:
- web-first-0
schedulerDisagrees: true
schedulerMessage: '0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had untolerated
  taint {node-role.kubernetes.io/control-plane: }.'
severity: critical
summary: 'the scheduler says: 1 Insufficient cpu'
totalNodes: 2
unchecked:
- unpend could not confirm "Insufficient cpu". The scheduler has the last word, so
  no fix is verified.
- The dump may lack the pods of other namespaces, so the nodes may be fuller than
  they look, and no fix is verified. `kubectl get pods -A -o yaml` would supply them.
workload:
  kind: Deployment
  name: web
