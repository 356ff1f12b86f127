blockers:
- addedBy:
    kind: RuntimeClass
    name: vm
  cause: selector
  detail: the RuntimeClass vm adds nested=on to the pod's nodeSelector; this node
    has no label nested
  nodeCount: 1
  nodes:
  - worker-1
cause: selector
fixes:
- actions:
  - change-admission
  appliedBy: admin
  commands:
  - kubectl patch runtimeclass vm --type=merge -p '{"scheduling":{"nodeSelector":{"nested":null}}}'
  - kubectl -n shop delete pod web-first-0 --ignore-not-found --wait=false
  detail: Pods get it as they are created, so the stuck ones must be deleted.
  impact: none
  nodes:
  - worker-1
  title: Drop the requirement nested=on in the RuntimeClass vm
  undo:
  - kubectl patch runtimeclass vm --type=merge -p '{"scheduling":{"nodeSelector":{"nested":"on"}}}'
  verified: true
  warning: This holds for every pod of the class. Check that the runtime is installed
    on all the nodes that it then allows.
- actions:
  - label-node
  appliedBy: admin
  commands:
  - kubectl label node worker-1 nested=on
  impact: none
  nodes:
  - worker-1
  title: Label worker-1 with nested=on
  undo:
  - kubectl label node worker-1 nested-
  verified: true
  warning: 'Do this only if the label is true of that node: other workloads may go
    by it too.'
groupKey: selector/nested=on
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: nested=on
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a node with nested=on
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the RuntimeClass vm adds nested=on to the pod's nodeSelector, which no node
  has
totalNodes: 1
workload:
  kind: Deployment
  name: web
