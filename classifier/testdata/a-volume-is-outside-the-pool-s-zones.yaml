blockers:
- cause: pvc
  detail: the volume of the claim data needs a node with topology.ebs.csi.aws.com/zone=zone-c,
    and the pool general offers only topology.kubernetes.io/zone in (zone-a, zone-b)
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: pvc
  detail: the claim data has the volume data, which only nodes with topology.ebs.csi.aws.com/zone=zone-c
    can reach
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
cause: pvc
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/key","value":"topology.kubernetes.io/zone"},{"op":"add","path":"/spec/template/spec/requirements/0/values/2","value":"zone-c"}]'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Let the pool general use zone-c
  undo:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/values/2","value":"zone-c"},{"op":"remove","path":"/spec/template/spec/requirements/0/values/2"}]'
  verified: false
  warning: 'The pool''s other pods may then get such nodes too. Its present nodes
    stay. No node of its EC2NodeClass has been seen in zone-c: check that it has a
    subnet there.'
groupKey: pvc/at/topology.ebs.csi.aws.com/zone=zone-c
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: the lack of a node with topology.ebs.csi.aws.com/zone=zone-c
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the volume of the claim data needs a node with topology.ebs.csi.aws.com/zone=zone-c,
  and the pool general offers only topology.kubernetes.io/zone in (zone-a, zone-b)
totalNodes: 1
workload:
  kind: Deployment
  name: web
