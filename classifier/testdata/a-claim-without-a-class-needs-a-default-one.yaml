blockers:
- cause: pvc
  detail: the claim data names no storage class, and the cluster has no default one
    (there is standard)
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl patch storageclass standard --type=merge -p '{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}}}'
  - kubectl -n shop patch pvc data --type=merge -p '{"spec":{"storageClassName":"standard"}}'
  impact: none
  title: Make standard the default storage class
  undo:
  - kubectl patch storageclass standard --type=merge -p '{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":null}}}'
  verified: false
  warning: 'This is needed, but not enough: what remains is the claim data. Every
    claim without a class then gets it, in all namespaces, and keeps it after the
    undo.'
groupKey: pvc/no-default-class
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a default storage class
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names no storage class, and the cluster has no default one
  (there is standard)
totalNodes: 1
workload:
  kind: Deployment
  name: web
