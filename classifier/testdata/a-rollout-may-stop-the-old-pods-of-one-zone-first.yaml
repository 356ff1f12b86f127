blockers:
- cause: resource
  detail: the pod requests 1 cpu, and worker-a and worker-b have none free
  nodeCount: 2
  nodes:
  - worker-a
  - worker-b
cause: resource
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"}}}'
  nodes:
  - worker-a
  - worker-b
  title: Switch to the Recreate strategy, which stops the old pods first
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"}}}'
  verified: true
  warning: 'This means downtime: the running pods stop before the new ones are up.'
  yaml: |
    spec:
      strategy:
        rollingUpdate: null
        type: Recreate
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 2
  nodes:
  - worker-a
  - worker-b
notes:
- A rollout is under way. Its old pods keep running until new ones are up, as maxUnavailable
  comes to 0.
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-second-0
summary: the pod requests 1 cpu, and worker-a and worker-b have none free
totalNodes: 2
workload:
  kind: Deployment
  name: web
