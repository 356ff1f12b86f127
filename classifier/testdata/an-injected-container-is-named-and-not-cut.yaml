blockers:
- addedBy:
    kind: Sidecar
    name: mesh-proxy
  cause: resource
  detail: the pod requests 5 cpu, more than worker-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "4"
    requested: "5"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - change-admission
  appliedBy: team
  detail: It is not in the template. Most injectors take an annotation on the pod
    for that.
  impact: none
  title: Lower the cpu request of mesh-proxy where it is injected
  verified: false
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      cpu: "5"
    like: worker-1
    nodes: 1
  detail: 'More nodes like worker-1 would not help: even empty, it cannot hold one
    pod. The size is what must be allocatable, with room for its DaemonSets.'
  impact: none
  title: Add 1 node with at least 5 cpu
  verified: false
groupKey: resource/cpu
headline: the pod requests 5 cpu, more than worker-1 has at all (4 cpu)
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
notes:
- The request is the sum over 2 containers. The largest is app, with 3.
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 5 cpu, more than worker-1 has at all (4 cpu); 2 of the request
  is for the injected container mesh-proxy
totalNodes: 1
why: 2 of the request is for the injected container mesh-proxy.
workarounds:
- actions:
  - lower-request
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}]}}}}'
  detail: That is the whole pod's, and leaves 2 cpu for app.
  impact: none
  nodes:
  - worker-1
  title: Lower the cpu request from 5 to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"3"}}}]}}}}'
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
                cpu: "2"
workload:
  kind: Deployment
  name: web
