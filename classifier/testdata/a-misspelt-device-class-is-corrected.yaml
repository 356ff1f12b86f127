blockers:
- cause: device
  detail: 'the ResourceClaimTemplate gpus names the device class gpu.exampel.com,
    which does not exist: probably gpu.example.com was meant'
  nodeCount: 0
cause: device
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop get resourceclaimtemplate gpus -o json | kubectl patch --local
    -f - --type=json -p '[{"op":"replace","path":"/metadata","value":{"name":"gpus-2","namespace":"shop"}},{"op":"replace","path":"/spec/spec/devices/requests/0/exactly/deviceClassName","value":"gpu.example.com"}]'
    -o json | kubectl create -f -
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"resourceClaims":[{"name":"gpu-0","resourceClaimTemplateName":"gpus-2"}]}}}}'
  detail: A ResourceClaimTemplate cannot be changed, so the copy is called gpus-2.
  impact: none
  nodes:
  - gpu-1
  title: Correct gpu.exampel.com to gpu.example.com in a copy of the template gpus,
    and use that
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"resourceClaims":[{"name":"gpu-0","resourceClaimTemplateName":"gpus"}]}}}}'
  - kubectl -n shop delete resourceclaimtemplate gpus-2
  verified: true
  yaml: |
    spec:
      template:
        spec:
          resourceClaims:
          - name: gpu-0
            resourceClaimTemplateName: gpus-2
groupKey: device/class/gpu.exampel.com
namespace: shop
nodeGroups:
- failures:
  - cause: device
    subject: gpus
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
obstacle: the missing device class gpu.exampel.com
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the ResourceClaimTemplate gpus names the device class gpu.exampel.com, which
  does not exist: probably gpu.example.com was meant'
totalNodes: 2
workload:
  kind: Deployment
  name: web
