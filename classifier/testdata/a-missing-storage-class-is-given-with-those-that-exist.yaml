blockers:
- cause: pvc
  detail: the claim data names the storage class fast, which does not exist (there
    is standard)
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
  impact: none
  title: Recreate the claim data with the storage class standard
  verified: false
  warning: 'This is needed, but not enough: what remains is the claim data. This deletes
    and creates the claim, but only while it is unbound and so holds no data. There
    is no undo.'
groupKey: pvc/class/fast
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the missing storage class fast
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names the storage class fast, which does not exist (there
  is standard)
totalNodes: 1
workload:
  kind: Deployment
  name: web
