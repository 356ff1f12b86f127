blockers:
- cause: pvc
  detail: pod has unbound immediate PersistentVolumeClaims
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - investigate
  appliedBy: team
  commands:
  - kubectl -n shop describe pod web-first-0
  detail: One of the pod's claims has no volume yet. `kubectl describe pvc CLAIM`
    gives the reason, often a missing storage class or a provisioner's error.
  impact: none
  title: Read the claim's events
  verified: false
groupKey: pvc/unbound-immediate-claim
namespace: shop
nodeGroups:
- failures: []
  nodeCount: 1
  nodes:
  - n1
obstacle: what the scheduler calls "pod has unbound immediate PersistentVolumeClaims"
pendingPods: 1
pods:
- web-first-0
schedulerDisagrees: true
schedulerMessage: '0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.'
severity: critical
summary: 'the scheduler says: pod has unbound immediate PersistentVolumeClaims'
totalNodes: 1
unchecked:
- unpend could not confirm "pod has unbound immediate PersistentVolumeClaims". The
  scheduler has the last word, so no fix is verified.
- The pod's volumes could not be checked, so no fix is verified. `kubectl get persistentvolumeclaims,persistentvolumes,storageclasses
  -A -o yaml` would supply them.
workload:
  kind: Deployment
  name: web
