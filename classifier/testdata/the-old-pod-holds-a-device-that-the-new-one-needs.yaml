blockers:
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
    and too many of those on gpu-1 are in use
  nodeCount: 1
  nodes:
  - gpu-1
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
    and no ResourceSlice has one for worker-1
  nodeCount: 1
  nodes:
  - worker-1
cause: device
fixes:
- actions:
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
  impact: downtime
  nodes:
  - gpu-1
  title: 'Let the rollout make room with maxUnavailable: 1'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"25%"}}}}'
  verified: true
  warning: 'This means downtime: the running pods stop before the new ones are up.'
  yaml: |
    spec:
      strategy:
        rollingUpdate:
          maxUnavailable: 1
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: gpu-1
    nodes: 1
  detail: The number comes from copies of gpu-1, with its DaemonSets.
  impact: none
  title: Add 1 node like gpu-1
  verified: false
groupKey: device/class/gpu.example.com
headline: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
  and too many of those on gpu-1 are in use
namespace: shop
nodeGroups:
- failures:
  - cause: device
    subject: gpus
  nodeCount: 1
  nodes:
  - gpu-1
- failures:
  - cause: device
    subject: gpus
  nodeCount: 1
  nodes:
  - worker-1
notes:
- The scheduler preempts no pod for its devices, so a higher priority does not help.
- A rollout is under way. Its old pods keep running until new ones are up, as maxUnavailable
  comes to 0.
obstacle: a shortage of devices of the class gpu.example.com
pendingPods: 1
pods:
- web-second-0
severity: info
summary: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
  and too many of those on gpu-1 are in use; one is held by the workload's own old
  pod web-first-0
totalNodes: 2
why: one is held by the workload's own old pod web-first-0.
workload:
  kind: Deployment
  name: web
