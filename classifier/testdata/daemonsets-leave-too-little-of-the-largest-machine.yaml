blockers:
- cause: resource
  detail: the pod requests 7500m cpu beside the DaemonSets' 600m, too much for the
    largest machine of the pool general (8 cpu)
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: 7180m
    requested: 7500m
    resource: cpu
    total: "8"
- cause: resource
  detail: the pod requests 7500m cpu, more than worker-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "4"
    requested: 7500m
    resource: cpu
    total: "4"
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
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 7500m cpu beside the DaemonSets' 600m, too much for the
  largest machine of the pool general (8 cpu)
totalNodes: 1
workarounds:
- actions:
  - lower-request
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}}}'
  impact: none
  nodes:
  - worker-1
  title: Lower the cpu request from 7500m to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"7500m"}}}]}}}}'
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
                cpu: "4"
workload:
  kind: Deployment
  name: web
