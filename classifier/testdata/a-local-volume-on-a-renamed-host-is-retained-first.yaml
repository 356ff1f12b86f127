blockers:
- cause: pvc
  detail: the claim data has the volume disk, which only nodes with kubernetes.io/hostname=old-name
    can reach
  nodeCount: 1
  nodes:
  - worker-1
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: admin
  commands:
  - kubectl patch pv disk --type=merge -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'
  detail: As it is, its data is erased when its claim or the volume is deleted. This
    alone does not free the pod.
  impact: none
  title: First set the volume disk to Retain, to keep its data
  verified: false
- actions:
  - repair
  appliedBy: admin
  detail: 'The volume is on that node, so a new one would not help. If it is gone
    for good, restore the data into a new claim. If it only has a new name, make the
    volume and the claim again for that name: a volume''s nodeAffinity cannot be changed.'
  impact: none
  title: Bring the node with kubernetes.io/hostname=old-name back into use
  verified: false
groupKey: pvc/at/kubernetes.io/hostname=old-name
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the lack of a node with kubernetes.io/hostname=old-name
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data has the volume disk, which only nodes with kubernetes.io/hostname=old-name
  can reach, and there is no such node
totalNodes: 1
workload:
  kind: Deployment
  name: web
