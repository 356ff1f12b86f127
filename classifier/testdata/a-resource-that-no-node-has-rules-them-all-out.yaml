blockers:
- cause: resource
  detail: the pod requests 1 nvida.com/gpu, and these nodes have none at all
  nodeCount: 2
  nodes:
  - worker-1
  - db-1
  shortage:
    free: "0"
    requested: "1"
    resource: nvida.com/gpu
    total: "0"
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
cause: resource
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"nvida.com/gpu":null,"nvidia.com/gpu":"1"}}}]}}}}'
  impact: none
  nodes:
  - worker-1
  title: Correct nvida.com/gpu to nvidia.com/gpu
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"nvida.com/gpu":"1","nvidia.com/gpu":null}}}]}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                nvida.com/gpu: null
                nvidia.com/gpu: "1"
groupKey: resource/nvida.com/gpu
headline: the pod requests 1 nvida.com/gpu, which no node that it could use has at
  all
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvida.com/gpu
  nodeCount: 1
  nodes:
  - worker-1
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  - cause: resource
    subject: nvida.com/gpu
  nodeCount: 1
  nodes:
  - db-1
obstacle: a shortage of nvida.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the pod requests 1 nvida.com/gpu, which no node that it could use has at
  all: probably nvidia.com/gpu was meant'
totalNodes: 2
workload:
  kind: Deployment
  name: web
