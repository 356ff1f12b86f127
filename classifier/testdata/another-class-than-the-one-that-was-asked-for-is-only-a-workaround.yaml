blockers:
- cause: pvc
  detail: the claim data names the storage class encrypted, which does not exist (there
    is standard)
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl get storageclass
  detail: A claim's class cannot be changed, so delete the claim and create it again.
    It is unbound, so it holds no data.
  impact: none
  title: Recreate the claim with a storage class that exists
  verified: false
- actions:
  - change-storage
  appliedBy: admin
  impact: none
  title: Create the storage class encrypted
  verified: false
groupKey: pvc/class/encrypted
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the missing storage class encrypted
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data names the storage class encrypted, which does not exist (there
  is standard)
totalNodes: 1
workarounds:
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
  warning: The volume then lacks whatever encrypted was chosen for, such as speed
    or encryption. This deletes and creates the claim, but only while it is unbound
    and so holds no data. There is no undo.
workload:
  kind: Deployment
  name: web
