blockers:
- cause: resource
  detail: the pod requests 40Gi memory, more than worker-1 has at all (16Gi memory)
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: 12Gi
    requested: 40Gi
    resource: memory
    total: 16Gi
cause: resource
change:
  at: "2026-03-02T10:00:00Z"
  fields:
  - field: containers[app].requests.memory
    from: 4Gi
    to: 40Gi
  object:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: shop
  summary: revision 2 changed containers[app].requests.memory from 4Gi to 40Gi
fixes:
- actions:
  - revert
  appliedBy: team
  commands:
  - kubectl -n shop rollout undo statefulset/web --to-revision=1
  - kubectl -n shop delete pod web-1 --ignore-not-found --wait=false
  detail: That also undoes whatever else has changed since, such as the image. A StatefulSet
    does not replace a Pending pod by itself, so web-1 must be deleted.
  impact: none
  nodes:
  - worker-1
  title: Roll back to revision 1
  undo:
  - kubectl -n shop rollout undo statefulset/web --to-revision=2
  verified: true
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                memory: 4Gi
groupKey: resource/memory
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: memory
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of memory
pendingPods: 1
pods:
- web-1
severity: warning
summary: the pod requests 40Gi memory, more than worker-1 has at all (16Gi memory)
totalNodes: 1
workload:
  kind: StatefulSet
  name: web
