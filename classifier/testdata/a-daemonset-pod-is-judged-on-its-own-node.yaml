blockers:
- cause: resource
  detail: the pod requests 500m cpu, and worker-2 has only 400m free
  nodeCount: 1
  nodes:
  - worker-2
cause: resource
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop patch daemonset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"400m"}}}]}}}}'
  nodes:
  - worker-1
  - worker-2
  title: Lower the cpu request from 500m to 400m
  undo:
  - kubectl -n shop patch daemonset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"500m"}}}]}}}}'
  verified: true
  warning: 'Do this only if the pod really needs no more: on a busy node it is slowed
    down or evicted when it uses more than it requests. This restarts the running
    pods.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: 400m
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-2
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-b-0
summary: the pod requests 500m cpu, and worker-2 has only 400m free
totalNodes: 2
workload:
  kind: DaemonSet
  name: web
