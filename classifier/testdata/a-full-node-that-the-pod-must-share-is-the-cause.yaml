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
  detail: the pod must share a node with pods with app=cache, such as the pod cache
    on worker-1, which rules out worker-2 and worker-3
  nodeCount: 2
  nodes:
  - worker-2
  - worker-3
cause: resource
fixes:
- actions:
  - investigate
  appliedBy: admin
  commands:
  - kubectl describe node worker-1
  detail: The pod is tied to that node, so a new one would not help. Move a pod that
    can run elsewhere.
  impact: none
  title: Free 1 cpu on worker-1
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
    subject: kubernetes.io/hostname
  nodeCount: 2
  nodes:
  - worker-2
  - worker-3
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 cpu, and worker-1 has none free; its affinity keeps it
  beside the pod cache
totalNodes: 3
why: Its affinity keeps it beside the pod cache.
workarounds:
- actions:
  - relax-placement
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"cache"}},"topologyKey":"kubernetes.io/hostname"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: none
  nodes:
  - worker-2
  - worker-3
  title: Make the pod affinity on kubernetes.io/hostname preferred instead of required
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"affinity":{"podAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":null,"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"cache"}},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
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
                  topologyKey: kubernetes.io/hostname
                weight: 100
              requiredDuringSchedulingIgnoredDuringExecution: null
workload:
  kind: Deployment
  name: web
