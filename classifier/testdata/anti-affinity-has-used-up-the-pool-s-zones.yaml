blockers:
- cause: pod-affinity
  detail: anti-affinity keeps the pod out of every zone that the pool general has
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: resource
  detail: 'the pod requests 2100m cpu, and no one node has that much free: the most
    is 1900m, of 3800m in total over the 2 nodes of the pool general'
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pools:
  - general
  shortage:
    free: 1900m
    requested: 2100m
    resource: cpu
    total: "4"
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a zone with pods with app=web,
    which rules out the 2 nodes of the pool general (the workload's own pod web-first-0
    is on ip-10-0-0-1)
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pools:
  - general
cause: pod-affinity
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  impact: none
  title: Let a pool that the pod can use reach another zone
  verified: false
groupKey: pod-affinity/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: topology.kubernetes.io/zone
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  - cause: pod-affinity
    subject: topology.kubernetes.io/zone
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pool: general
obstacle: the pod affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-2
pool: general
severity: warning
summary: anti-affinity keeps the pod out of every zone that the pool general has
totalNodes: 2
workarounds:
- actions:
  - relax-placement
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"topology.kubernetes.io/zone"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: downtime
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pools:
  - general
  title: Make the anti-affinity on topology.kubernetes.io/zone preferred instead of
    required, and switch to the Recreate strategy, which stops the old pods first
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":null,"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"topology.kubernetes.io/zone"}]}}}}}}'
  verified: true
  warning: 'Pods that were kept apart may then share a zone, and fail together. This
    means downtime: the running pods stop before the new ones are up.'
  yaml: |
    spec:
      strategy:
        rollingUpdate: null
        type: Recreate
      template:
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      app: web
                  topologyKey: topology.kubernetes.io/zone
                weight: 100
              requiredDuringSchedulingIgnoredDuringExecution: null
workload:
  kind: Deployment
  name: web
