blockers:
- cause: selector
  detail: the pod's nodeSelector asks for disk=ssd; this node has no label disk
  nodeCount: 1
  nodes:
  - n1
cause: selector
fixes:
- actions:
  - label-node
  appliedBy: admin
  commands:
  - kubectl label node n1 disk=ssd
  impact: none
  nodes:
  - n1
  title: Label n1 with disk=ssd
  undo:
  - kubectl label node n1 disk-
  verified: false
  warning: 'Do this only if the label is true of that node: other workloads may go
    by it too.'
groupKey: selector/disk=ssd
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: disk=ssd
  nodeCount: 1
  nodes:
  - n1
obstacle: the lack of a node with disk=ssd
pendingPods: 1
pods:
- web-first-0
schedulerMessage: '0/3 nodes are available: 3 node(s) didn''t match Pod''s node affinity/selector.'
severity: critical
summary: the pod's nodeSelector asks for disk=ssd, which no node has
totalNodes: 1
unchecked:
- The scheduler counted 3 nodes, and the dump has 1. Unless the others have gone since,
  the cause may be on one of them, so no fix is verified. `kubectl get nodes -A -o
  yaml` would supply them.
workarounds:
- actions:
  - drop-selector
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":null}}}}'
  impact: none
  nodes:
  - n1
  title: Drop the requirement disk=ssd
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}'
  verified: false
  warning: The pods may then run on nodes that lack whatever that requirement was
    there for.
  yaml: |
    spec:
      template:
        spec:
          nodeSelector: null
workload:
  kind: Deployment
  name: web
