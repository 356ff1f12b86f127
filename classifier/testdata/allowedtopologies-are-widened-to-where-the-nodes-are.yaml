blockers:
- cause: pvc
  detail: the claim data has the storage class block, which makes volumes only for
    nodes with topology.kubernetes.io/zone in (west)
  nodeCount: 1
  nodes:
  - worker-1
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl patch storageclass block --type=json -p '[{"op":"add","path":"/allowedTopologies/-","value":{"matchLabelExpressions":[{"key":"topology.kubernetes.io/zone","values":["east"]}]}}]'
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: Add topology.kubernetes.io/zone=east to the allowedTopologies of the class
    block
  undo:
  - kubectl patch storageclass block --type=json -p '[{"op":"test","path":"/allowedTopologies/1","value":{"matchLabelExpressions":[{"key":"topology.kubernetes.io/zone","values":["east"]}]}},{"op":"remove","path":"/allowedTopologies/1"}]'
  verified: true
  warning: 'Every new claim of the class may then get its volume there: check that
    the storage reaches that far.'
groupKey: pvc/class/block
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the allowedTopologies of the storage class block
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data has the storage class block, which makes volumes only for
  nodes with topology.kubernetes.io/zone in (west)
totalNodes: 1
workload:
  kind: Deployment
  name: web
