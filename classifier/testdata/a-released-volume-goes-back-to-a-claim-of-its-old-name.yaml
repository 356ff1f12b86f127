blockers:
- cause: pvc
  detail: no free volume serves the claim data (1Gi, ReadWriteOnce, class manual),
    and no provisioner makes one
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl patch pv disk --type=json -p '[{"op":"test","path":"/status/phase","value":"Released"},{"op":"replace","path":"/spec/claimRef","value":{"namespace":"shop","name":"data"}}]'
  impact: none
  nodes:
  - worker-1
  title: Point the claimRef of the Released volume disk at the claim data
  verified: true
  warning: The pod then gets the data of an earlier claim called data. Binding it
    cannot be undone.
groupKey: pvc/claim/shop/data
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
notes:
- The volume disk is Released and still names its last claim.
obstacle: the claim shop/data
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: no free volume serves the claim data (1Gi, ReadWriteOnce, class manual),
  and no provisioner makes one
totalNodes: 1
workload:
  kind: Deployment
  name: web
