blockers:
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
- cause: pod-affinity
  detail: the pod must share a zone with pods with app=cache, such as the pod cache
    on worker-1, which rules out worker-2
  nodeCount: 1
  nodes:
  - worker-2
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: worker-1
    nodes: 1
    zone: a
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 1 node like worker-1, in a
  verified: false
groupKey: resource/cpu
headline: the pod requests 1 cpu, and worker-1 has none free
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
- failures:
  - cause: pod-affinity
    subject: topology.kubernetes.io/zone
  nodeCount: 1
  nodes:
  - worker-2
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 cpu, and worker-1 has none free; its affinity keeps it
  in the zone of the pod cache
totalNodes: 2
why: Its affinity keeps it in the zone of the pod cache.
workarounds:
- actions:
  - relax-placement
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"cache"}},"topologyKey":"topology.kubernetes.io/zone"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: none
  nodes:
  - worker-2
  title: Make the pod affinity on topology.kubernetes.io/zone preferred instead of
    required
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":null,"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"cache"}},"topologyKey":"topology.kubernetes.io/zone"}]}}}}}}'
  verified: true
  warning: The pods may then run away from those that they were meant to be beside.
  yaml: |
    spec:
      template:
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      app: cache
                  topologyKey: topology.kubernetes.io/zone
                weight: 100
              requiredDuringSchedulingIgnoredDuringExecution: null
workload:
  kind: Deployment
  name: web
