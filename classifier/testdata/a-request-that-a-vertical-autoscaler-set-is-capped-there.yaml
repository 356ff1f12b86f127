blockers:
- addedBy:
    kind: VerticalPodAutoscaler
    name: sizer
  cause: resource
  detail: the pod requests 20Gi memory, more than worker-1 has at all (16Gi memory)
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: 16Gi
    requested: 20Gi
    resource: memory
    total: 16Gi
cause: resource
fixes:
- actions:
  - change-admission
  appliedBy: team
  commands:
  - kubectl -n shop edit verticalpodautoscaler sizer
  detail: It overwrites what the template asks for, and does not know the nodes' size.
    Put this in it, then delete the stuck pods.
  impact: none
  title: Cap the VerticalPodAutoscaler sizer at 16Gi memory
  verified: false
  warning: It asks for more because the pod has used that much. If the pod really
    needs it, add a larger node instead.
  yaml: |
    spec:
      resourcePolicy:
        containerPolicies:
        - containerName: "app"
          maxAllowed:
            memory: 16Gi
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      memory: 20Gi
    like: worker-1
    nodes: 1
  detail: 'More nodes like worker-1 would not help: even empty, it cannot hold one
    pod. The size is what must be allocatable, with room for its DaemonSets.'
  impact: none
  title: Add 1 node with at least 20Gi memory
  verified: false
groupKey: resource/memory
headline: the pod requests 20Gi memory, more than worker-1 has at all (16Gi memory)
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: memory
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of memory
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 20Gi memory, more than worker-1 has at all (16Gi memory);
  the VerticalPodAutoscaler sizer set that request
totalNodes: 1
why: The VerticalPodAutoscaler sizer set that request.
workload:
  kind: Deployment
  name: web
