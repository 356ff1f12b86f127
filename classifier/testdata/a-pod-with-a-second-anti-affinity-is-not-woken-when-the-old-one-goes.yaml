blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a node with pods with app=web,
    which rules out worker-1 (the workload's own old pod web-first-0 is on worker-1)
  nodeCount: 1
  nodes:
  - worker-1
cause: pod-affinity
fixes:
- actions:
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
  impact: downtime
  nodes:
  - worker-1
  title: 'Let the rollout make room with maxUnavailable: 1'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"25%"}}}}'
  verified: false
  warning: 'This means downtime: the running pods stop before the new ones are up.
    Each new pod may wait five minutes: anti-affinity keeps it off an old one''s node,
    and the scheduler does not notice when that one has gone.'
  yaml: |
    spec:
      strategy:
        rollingUpdate:
          maxUnavailable: 1
- actions:
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"}}}'
  impact: downtime
  nodes:
  - worker-1
  title: Switch to the Recreate strategy, which stops the old pods first
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"}}}'
  verified: false
  warning: 'This means downtime: the running pods stop before the new ones are up.
    Each new pod may wait five minutes: anti-affinity keeps it off an old one''s node,
    and the scheduler does not notice when that one has gone.'
  yaml: |
    spec:
      strategy:
        rollingUpdate: null
        type: Recreate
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
  nodeCount: 1
  nodes:
  - worker-1
notes:
- A rollout is under way. Its old pods keep running until new ones are up, as maxUnavailable
  comes to 0.
obstacle: the pod affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-second-0
severity: info
summary: by its anti-affinity, the pod may not share a node with pods with app=web,
  which rules out worker-1 (the workload's own old pod web-first-0 is on worker-1)
totalNodes: 1
why: The workload's own old pod web-first-0 is on worker-1.
workarounds:
- actions:
  - relax-placement
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"},"weight":100},{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"db"}},"topologyKey":"kubernetes.io/hostname"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: downtime
  nodes:
  - worker-1
  title: Make the anti-affinity on kubernetes.io/hostname preferred instead of required,
    and switch to the Recreate strategy, which stops the old pods first
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":null,"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"},{"labelSelector":{"matchLabels":{"app":"db"}},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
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
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      app: db
                  topologyKey: kubernetes.io/hostname
                weight: 100
              requiredDuringSchedulingIgnoredDuringExecution: null
- actions:
  - relax-placement
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"},"weight":100},{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"db"}},"topologyKey":"kubernetes.io/hostname"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: downtime
  nodes:
  - worker-1
  title: 'Make the anti-affinity on kubernetes.io/hostname preferred instead of required,
    and let the rollout make room with maxUnavailable: 1'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"25%"}},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":null,"requiredDuringSchedulingIgnoredDuringExecution":[{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"},{"labelSelector":{"matchLabels":{"app":"db"}},"topologyKey":"kubernetes.io/hostname"}]}}}}}}'
  verified: false
  warning: 'Pods that were kept apart may then share a node, and fail together. This
    means downtime: the running pods stop before the new ones are up. Each new pod
    may wait five minutes: anti-affinity keeps it off an old one''s node, and the
    scheduler does not notice when that one has gone.'
  yaml: |
    spec:
      strategy:
        rollingUpdate:
          maxUnavailable: 1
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
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      app: db
                  topologyKey: kubernetes.io/hostname
                weight: 100
              requiredDuringSchedulingIgnoredDuringExecution: null
workload:
  kind: Deployment
  name: web
