blockers:
- cause: resource
  detail: the pod requests 4 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"},"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}]}}}}'
  nodes:
  - worker-1
  title: Lower the cpu request from 4 to 2, and switch to the Recreate strategy, which
    stops the old pods first
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"},"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}}}'
  verified: true
  warning: 'Do this only if the pod really needs no more: on a busy node it is slowed
    down or evicted when it uses more than it requests. This means downtime: the running
    pods stop before the new ones are up.'
  yaml: |
    spec:
      strategy:
        rollingUpdate: null
        type: Recreate
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: "2"
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-1
summary: the pod requests 4 cpu, and worker-1 has none free
totalNodes: 1
workload:
  kind: Deployment
  name: web
