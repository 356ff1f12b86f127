blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=pci:NoSchedule
  nodeCount: 1
  nodes:
  - a
  taint:
    effect: NoSchedule
    key: dedicated
    value: pci
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node that the pod can use
  verified: false
  warning: Do not tolerate or remove dedicated=pci.
groupKey: taint/dedicated=pci:NoSchedule
headline: it does not tolerate dedicated=pci:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=pci:NoSchedule
  nodeCount: 1
  nodes:
  - a
obstacle: the taint dedicated=pci:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: a would fit, but the pod does not tolerate its taint dedicated=pci:NoSchedule
totalNodes: 1
why: A would fit.
workload:
  kind: Deployment
  name: web
