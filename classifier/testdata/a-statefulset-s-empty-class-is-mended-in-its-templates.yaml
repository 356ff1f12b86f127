blockers:
- cause: pvc
  detail: 'the claim data-web-0 has storageClassName: "", which opts out of the default
    class standard, and the cluster has no volume without a class'
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - change-storage
  appliedBy: team
  commands:
  - kubectl -n shop get statefulset web -o yaml > web.before.yaml
  - kubectl -n shop get statefulset web -o json | kubectl patch --local -f - --type=json
    -p '[{"op":"add","path":"/spec/volumeClaimTemplates/0/spec/storageClassName","value":"standard"}]'
    -o json | kubectl replace --force --cascade=orphan -f -
  - kubectl -n shop get pvc data-web-0 -o json | kubectl patch --local -f - --type=json
    -p '[{"op":"test","path":"/status/phase","value":"Pending"},{"op":"replace","path":"/spec/storageClassName","value":"standard"}]'
    -o json | kubectl replace --force -f -
  - kubectl -n shop annotate pvc data-web-0 unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate pvc data-web-0 unpend.dev/retry-
  detail: The templates cannot be changed in place, and a deleted claim would only
    come back as it was. The provisioner disk.example.com must still deliver the volume.
  impact: none
  nodes:
  - worker-1
  title: 'Set storageClassName: standard in the volumeClaimTemplates, and in the unbound
    claims'
  verified: true
  warning: This deletes and creates the StatefulSet, whose pods keep running, and
    touches no bound claim. There is no undo, but the old one is saved in web.before.yaml.
groupKey: pvc/claim/shop/data-web-0
headline: 'the claim data-web-0 has storageClassName: "", which opts out of the default
  class standard, and the cluster has no volume without a class'
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data-web-0
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the claim shop/data-web-0
pendingPods: 1
pods:
- web-0
severity: critical
summary: 'the claim data-web-0 has storageClassName: "", which opts out of the default
  class standard, and the cluster has no volume without a class; it comes from the
  StatefulSet''s volumeClaimTemplates'
totalNodes: 1
why: It comes from the StatefulSet's volumeClaimTemplates.
workload:
  kind: StatefulSet
  name: web
