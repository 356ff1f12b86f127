blockers:
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and these nodes have none at all
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "0"
cause: resource
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"limits":{"nvidia.com/gpu":null,"nvidia.com/gpu.shared":"1"},"requests":{"nvidia.com/gpu":null,"nvidia.com/gpu.shared":"1"}}}]}}}}'
  impact: none
  nodes:
  - gpu-1
  title: Ask for nvidia.com/gpu.shared instead of nvidia.com/gpu
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"limits":{"nvidia.com/gpu":"1","nvidia.com/gpu.shared":null},"requests":{"nvidia.com/gpu":"1","nvidia.com/gpu.shared":null}}}]}}}}'
  verified: true
  warning: 'That is a share of a device: other pods use its time and its memory too.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              limits:
                nvidia.com/gpu: null
                nvidia.com/gpu.shared: "1"
              requests:
                nvidia.com/gpu: null
                nvidia.com/gpu.shared: "1"
groupKey: resource/nvidia.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 nvidia.com/gpu, but gpu-1 offers nvidia.com/gpu.shared
  instead
totalNodes: 2
workload:
  kind: Deployment
  name: web
