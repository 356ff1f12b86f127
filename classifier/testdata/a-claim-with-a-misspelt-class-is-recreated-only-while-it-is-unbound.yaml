blockers:
- cause: pvc
  detail: 'the claim data names the storage class standrad, which does not exist:
    probably standard was meant'
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl -n shop get pvc data -o json | kubectl patch --local -f - --type=json
    -p '[{"op":"test","path":"/status/phase","value":"Pending"},{"op":"replace","path":"/spec/storageClassName","value":"standard"}]'
    -o json | kubectl replace --force -f -
  - kubectl -n shop annotate pvc data unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data unpend.dev/retry-
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Recreate the claim data with the storage class standard
  verified: true
  warning: This deletes and creates the claim, but only while it is unbound and so
    holds no data. There is no undo.
groupKey: pvc/class/standrad
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the missing storage class standrad
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the claim data names the storage class standrad, which does not exist: probably
  standard was meant'
totalNodes: 1
workload:
  kind: Deployment
  name: web
