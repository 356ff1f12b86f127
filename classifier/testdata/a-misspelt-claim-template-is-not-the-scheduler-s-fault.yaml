blockers:
- cause: device
  detail: the ResourceClaimTemplate singel-gpu does not exist in the namespace shop
  nodeCount: 0
cause: device
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"resourceClaims":[{"name":"gpu-0","resourceClaimTemplateName":"single-gpu"}]}}}}'
  impact: none
  nodes:
  - gpu-1
  title: Correct singel-gpu to single-gpu
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"resourceClaims":[{"name":"gpu-0","resourceClaimTemplateName":"singel-gpu"}]}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          resourceClaims:
          - name: gpu-0
            resourceClaimTemplateName: single-gpu
groupKey: device/claim/shop/singel-gpu
headline: the ResourceClaimTemplate singel-gpu does not exist in the namespace shop
namespace: shop
nodeGroups:
- failures:
  - cause: device
    subject: singel-gpu
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
notes:
- The scheduler does not look at a pod until its claims exist, and says nothing meanwhile.
obstacle: the ResourceClaimTemplate shop/singel-gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the ResourceClaimTemplate singel-gpu does not exist in the namespace shop:
  probably single-gpu was meant'
totalNodes: 2
workload:
  kind: Deployment
  name: web
