blockers:
- cause: pvc
  detail: the claim data names no storage class, and the cluster has no default one
    (there is local)
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl -n shop patch pvc data --type=merge -p '{"spec":{"storageClassName":"local"}}'
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner example.com/local must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Give the claim data the storage class local
  verified: false
  warning: A claim's class can be set only once, so there is no undo. The class local
    has no volume yet, so nothing shows that its provisioner runs.
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl patch storageclass local --type=merge -p '{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}}}'
  - kubectl -n shop patch pvc data --type=merge -p '{"spec":{"storageClassName":"local"}}'
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner example.com/local must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Make local the default storage class
  undo:
  - kubectl patch storageclass local --type=merge -p '{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":null}}}'
  verified: false
  warning: Every claim without a class then gets it, in all namespaces, and keeps
    it after the undo. The class local has no volume yet, so nothing shows that its
    provisioner runs.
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
  (there is local)
totalNodes: 1
workload:
  kind: Deployment
  name: web
