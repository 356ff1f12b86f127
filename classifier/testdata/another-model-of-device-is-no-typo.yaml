blockers:
- cause: device
  detail: 'no device on gpu-1 passes the selector of the ResourceClaimTemplate gpus:
    it asks for device.attributes["gpu.example.com"].model == "A100", and they have
    model H100'
  nodeCount: 1
  nodes:
  - gpu-1
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 1 device of the class gpu.example.com,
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
  title: Ask for what the devices have
  verified: false
groupKey: device/claim/shop/gpus
headline: no device on gpu-1 passes the selector of the ResourceClaimTemplate gpus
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
summary: 'no device on gpu-1 passes the selector of the ResourceClaimTemplate gpus:
  it asks for device.attributes["gpu.example.com"].model == "A100", and they have
  model H100'
totalNodes: 2
why: It asks for device.attributes["gpu.example.com"].model == "A100", and they have
  model H100.
workload:
  kind: Deployment
  name: web
