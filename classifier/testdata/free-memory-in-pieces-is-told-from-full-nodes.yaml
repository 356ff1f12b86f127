blockers:
- cause: resource
  detail: 'the pod requests 4Gi memory, and no one node has that much free: the most
    is 3Gi on worker-1, of 5Gi in total over 2 nodes'
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
cause: resource
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"memory":"3Gi"}}}]}}}}'
  nodes:
  - worker-1
  title: Lower the memory request from 4Gi to 3Gi
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"memory":"4Gi"}}}]}}}}'
  verified: true
  warning: 'Do this only if the pod really needs no more: on a busy node it is slowed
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
groupKey: resource/memory
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: memory
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
obstacle: a shortage of memory
pendingPods: 1
pods:
- web-first-0
summary: 'the pod requests 4Gi memory, and no one node has that much free: the most
  is 3Gi on worker-1, of 5Gi in total over 2 nodes'
totalNodes: 2
workload:
  kind: Deployment
  name: web
