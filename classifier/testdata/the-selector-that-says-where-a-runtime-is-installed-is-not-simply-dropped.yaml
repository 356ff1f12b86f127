blockers:
- addedBy:
    kind: RuntimeClass
    name: vm
  cause: selector
  detail: the RuntimeClass vm adds sandbox.gke.io/runtime=gvisor to the pod's nodeSelector;
    this node has no label sandbox.gke.io/runtime
  nodeCount: 1
  nodes:
  - worker-1
cause: selector
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    labels:
      sandbox.gke.io/runtime: gvisor
    like: worker-1
    nodes: 1
  detail: There is no such node now, so the number assumes the size and the DaemonSets
    of worker-1.
  impact: none
  title: Add 1 node with sandbox.gke.io/runtime=gvisor
  verified: false
groupKey: selector/sandbox.gke.io/runtime=gvisor
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: sandbox.gke.io/runtime=gvisor
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a node with sandbox.gke.io/runtime=gvisor
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the RuntimeClass vm adds sandbox.gke.io/runtime=gvisor to the pod's nodeSelector,
  which no node has
totalNodes: 1
workarounds:
- actions:
  - change-admission
  - drop-selector
  appliedBy: admin
  commands:
  - kubectl patch runtimeclass vm --type=merge -p '{"scheduling":{"nodeSelector":{"sandbox.gke.io/runtime":null}}}'
  - kubectl -n shop delete pod web-first-0 --ignore-not-found --wait=false
  detail: Pods get it as they are created, so the stuck ones must be deleted.
  impact: none
  nodes:
  - worker-1
  title: Drop the requirement sandbox.gke.io/runtime=gvisor in the RuntimeClass vm
  undo:
  - kubectl patch runtimeclass vm --type=merge -p '{"scheduling":{"nodeSelector":{"sandbox.gke.io/runtime":"gvisor"}}}'
  verified: true
  warning: This holds for every pod of the class. Check that the runtime is installed
    on all the nodes that it then allows.
workload:
  kind: Deployment
  name: web
