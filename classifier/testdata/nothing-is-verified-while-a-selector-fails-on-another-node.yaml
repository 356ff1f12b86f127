blockers:
- cause: device
  detail: 'no device on gpu-1 passes the selector of the ResourceClaimTemplate gpus:
    it asks for device.attributes["gpu.example.com"].model == "h100", and they have
    model H100'
  nodeCount: 1
  nodes:
  - gpu-1
- cause: device
  detail: 'the selector of the ResourceClaimTemplate gpus fails on the devices of
    worker-1: it asks for device.attributes["gpu.example.com"].model == "h100", which
    gives: no such key: model, and they have no model'
  nodeCount: 1
  nodes:
  - worker-1
cause: device
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop get resourceclaimtemplate gpus -o json | kubectl patch --local
    -f - --type=json -p '[{"op":"replace","path":"/metadata","value":{"name":"gpus-2","namespace":"shop"}},{"op":"replace","path":"/spec/spec/devices/requests/0/exactly/selectors/0/cel/expression","value":"device.attributes[\"gpu.example.com\"].model
    == \"H100\""}]' -o json | kubectl create -f -
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"resourceClaims":[{"name":"gpu-0","resourceClaimTemplateName":"gpus-2"}]}}}}'
  detail: A ResourceClaimTemplate cannot be changed, so the copy is called gpus-2.
  impact: none
  nodes:
  - gpu-1
  title: Correct h100 to H100 in a copy of the template gpus, and use that
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"resourceClaims":[{"name":"gpu-0","resourceClaimTemplateName":"gpus"}]}}}}'
  - kubectl -n shop delete resourceclaimtemplate gpus-2
  verified: false
  warning: The claim gives an error on the devices of some other node, and the scheduler
    gives up on the pod when it meets that.
  yaml: |
    spec:
      template:
        spec:
          resourceClaims:
          - name: gpu-0
            resourceClaimTemplateName: gpus-2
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
  it asks for device.attributes["gpu.example.com"].model == "h100", and they have
  model H100'
totalNodes: 2
why: It asks for device.attributes["gpu.example.com"].model == "h100", and they have
  model H100.
workload:
  kind: Deployment
  name: web
