blockers:
- cause: resource
  detail: the pod requests 5500m cpu, more than worker-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"initContainers":[{"name":"migrate","resources":{"requests":{"cpu":"3500m"}}}]}}}}'
  nodes:
  - worker-1
  title: Lower the cpu request from 5500m to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"initContainers":[{"name":"migrate","resources":{"requests":{"cpu":"5"}}}]}}}}'
  verified: true
  warning: 'Do this only if the pod really needs no more: on a busy node it is slowed
    down or evicted when it uses more than it requests.'
  yaml: |
    spec:
      template:
        spec:
          initContainers:
          - name: migrate
            resources:
              requests:
                cpu: 3500m
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
notes:
- 'The init container migrate drives the request with its 5 cpu: the pod holds that
  much for as long as it runs.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
summary: the pod requests 5500m cpu, more than worker-1 has at all (4 cpu)
totalNodes: 1
workload:
  kind: Deployment
  name: web
