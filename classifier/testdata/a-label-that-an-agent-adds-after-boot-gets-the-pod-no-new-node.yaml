blockers:
- cause: resource
  detail: the pod requests 1 cpu, and the only node of the pool general has only 500m
    free
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: 500m
    requested: "1"
    resource: cpu
    total: "4"
- cause: selector
  detail: the pod's nodeSelector asks for disk=ssd, and the pool general does not
    define the label disk
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: resource
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"template":{"metadata":{"labels":{"disk":"ssd"}}}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: eviction
  pools:
  - general
  title: Give the pool general the label disk=ssd
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"template":{"metadata":{"labels":{"disk":null}}}}}'
  verified: true
  warning: 'Karpenter then replaces the pool''s 1 node, and evicts the pods on it.
    So does the undo. Do this only if the label is true of all its nodes: other workloads
    may go by it too.'
groupKey: resource/cpu
headline: no node is added, as the pod's nodeSelector asks for disk=ssd, and the pool
  general does not define the label disk
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
- failures:
  - cause: selector
    subject: disk=ssd
  newNode: true
  nodeCount: 0
  pool: general
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 1 cpu, and the only node of the pool general has only 500m
  free; no node is added, as the pod's nodeSelector asks for disk=ssd, and the pool
  general does not define the label disk
totalNodes: 1
why: The pod requests 1 cpu, and the only node of the pool general has only 500m free.
workarounds:
- actions:
  - lower-request
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"500m"}}}]}}}}'
  impact: none
  nodes:
  - ip-10-0-0-1
  title: Lower the cpu request from 1 to 500m
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1"}}}]}}}}'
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
                cpu: 500m
workload:
  kind: Deployment
  name: web
