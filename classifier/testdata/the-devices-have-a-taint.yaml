blockers:
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
    and those on gpu-1 have the taint example.com/faulty:NoSchedule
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
  - investigate
  appliedBy: admin
  commands:
  - kubectl get resourceslices -o yaml
  detail: A driver taints a device that is unhealthy or under maintenance. A toleration
    goes into the claim's request, not into the pod.
  impact: none
  title: Find out why the devices have the taint example.com/faulty
  verified: false
groupKey: device/taint/example.com/faulty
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
obstacle: the device taint example.com/faulty
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
  and those on gpu-1 have the taint example.com/faulty:NoSchedule
totalNodes: 2
workload:
  kind: Deployment
  name: web
