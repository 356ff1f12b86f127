blockers:
- cause: resource
  detail: the pod requests 4Gi memory, too much for the largest machine of the pool
    general (3Gi memory)
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "2738041590"
    requested: 4Gi
    resource: memory
    total: 3Gi
- cause: resource
  detail: the pod requests 4Gi memory, more than the only node of the pool general
    has at all (3Gi memory)
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: 3Gi
    requested: 4Gi
    resource: memory
    total: 3Gi
cause: resource
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  detail: A machine must have more than the pod and the DaemonSets request, as the
    kubelet keeps some for itself.
  impact: none
  title: Allow larger machines in the pool general, or add a pool of them
  verified: false
groupKey: resource/memory
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: memory
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: memory
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: a shortage of memory
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 4Gi memory, too much for the largest machine of the pool
  general (3Gi memory)
totalNodes: 1
workarounds:
- actions:
  - lower-request
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"memory":"3Gi"}}}]}}}}'
  impact: none
  nodes:
  - ip-10-0-0-1
  title: Lower the memory request from 4Gi to 3Gi
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"memory":"4Gi"}}}]}}}}'
  verified: true
  warning: 'This gives up part of what the pod asked for: on a busy node it is slowed
    down or evicted when it uses more than it requests.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                memory: 3Gi
workload:
  kind: Deployment
  name: web
