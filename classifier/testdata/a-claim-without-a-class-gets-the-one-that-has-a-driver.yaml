blockers:
- cause: pvc
  detail: the claim data names no storage class, and the cluster has no default one
    (there are block and legacy)
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl -n shop patch pvc data --type=merge -p '{"spec":{"storageClassName":"block"}}'
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Give the claim data the storage class block
  verified: true
  warning: A claim's class can be set only once, so there is no undo.
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl patch storageclass block --type=merge -p '{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}}}'
  - kubectl -n shop patch pvc data --type=merge -p '{"spec":{"storageClassName":"block"}}'
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Make block the default storage class
  undo:
  - kubectl patch storageclass block --type=merge -p '{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":null}}}'
  verified: true
  warning: Every claim without a class then gets it, in all namespaces, and keeps
    it after the undo.
groupKey: pvc/no-default-class
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
notes:
- 'The class legacy would not help: it needs the CSI driver ebs.csi.aws.com, which
  no node has.'
obstacle: the lack of a default storage class
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names no storage class, and the cluster has no default one
  (there are block and legacy)
totalNodes: 1
workload:
  kind: Deployment
  name: web
