blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a node with pods with app=web,
    which rules out the only node of the pool general (the workload's own pod web-first-0
    is on ip-10-0-0-1)
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
- cause: pool-limit
  detail: the pool general has reached its limit of 1 node, with 1 in use
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: nodes
    total: "1"
cause: pod-affinity
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"nodes":"2"}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: 'Raise the limits of the pool general: nodes from 1 to 2'
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"nodes":"1"}}}'
  verified: true
  warning: The limit may be there to cap the bill.
groupKey: pod-affinity/shop/Deployment/web
headline: no node is added, as the pool general has reached its limit of 1 node, with
  1 in use
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: kubernetes.io/hostname
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
- failures:
  - cause: pool-limit
    subject: nodes
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the pod affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-1
pool: general
severity: warning
summary: by its anti-affinity, the pod may not share a node with pods with app=web,
  which rules out the only node of the pool general (the workload's own pod web-first-0
  is on ip-10-0-0-1); no node is added, as the pool general has reached its limit
  of 1 node, with 1 in use
totalNodes: 1
why: By its anti-affinity, the pod may not share a node with pods with app=web, which
  rules out the only node of the pool general (the workload's own pod web-first-0
  is on ip-10-0-0-1).
workarounds:
- actions:
  - relax-placement
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"kubernetes.io/hostname"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: downtime
  nodes:
  - ip-10-0-0-1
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
