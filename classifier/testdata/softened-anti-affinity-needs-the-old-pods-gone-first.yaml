blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a node with pods with app=web,
    which rules out worker-1 and worker-2 (the workload's own pod web-first-0 is on
    worker-1)
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
cause: pod-affinity
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: worker-1
    nodes: 1
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 1 node like worker-1
  verified: false
groupKey: pod-affinity/shop/Deployment/web
headline: its anti-affinity rules out each node that has pods with app=web
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: kubernetes.io/hostname
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
obstacle: the pod affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-2
severity: warning
summary: by its anti-affinity, the pod may not share a node with pods with app=web,
  which rules out worker-1 and worker-2 (the workload's own pod web-first-0 is on
  worker-1)
totalNodes: 2
why: The workload's own pod web-first-0 is on worker-1.
workarounds:
- actions:
  - relax-placement
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: downtime
  nodes:
  - worker-1
  - worker-2
  title: Make the anti-affinity on kubernetes.io/hostname preferred instead of required,
    and switch to the Recreate strategy, which stops the old pods first
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":null,"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
  verified: true
  warning: 'Pods that were kept apart may then share a node, and fail together. This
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
                  topologyKey: kubernetes.io/hostname
                weight: 100
              requiredDuringSchedulingIgnoredDuringExecution: null
workload:
  kind: Deployment
  name: web
