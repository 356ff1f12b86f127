blockers:
- cause: device
  detail: 'the ResourceClaimTemplate gpus needs devices that share one gpu.example.com/numa,
    and no free ones on gpu-1 do: they have gpu.example.com/numa 0, 1'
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
  - correct
  appliedBy: team
  commands:
  - kubectl get resourceslices -o yaml
  detail: 'Neither a claim nor a template can be changed: make one under a new name,
    and point the pods at it.'
  impact: none
  title: Drop the constraint on gpu.example.com/numa, or ask for fewer devices
  verified: false
groupKey: device/claim/shop/gpus
headline: the ResourceClaimTemplate gpus needs devices that share one gpu.example.com/numa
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
obstacle: the ResourceClaimTemplate shop/gpus
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the ResourceClaimTemplate gpus needs devices that share one gpu.example.com/numa,
  and no free ones on gpu-1 do: they have gpu.example.com/numa 0, 1'
totalNodes: 2
why: 'No free ones on gpu-1 do: they have gpu.example.com/numa 0, 1.'
workload:
  kind: Deployment
  name: web
