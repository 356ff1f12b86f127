blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a zone with pods with app=web,
    which rules out worker-1 (the workload's own pod web-first-0 is on worker-1)
  nodeCount: 1
  nodes:
  - worker-1
cause: pod-affinity
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Give each replica a zone of its own, or run fewer replicas
  verified: false
groupKey: pod-affinity/shop/Deployment/web
headline: its anti-affinity rules out each zone that has pods with app=web
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: topology.kubernetes.io/zone
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the pod affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-1
severity: warning
summary: by its anti-affinity, the pod may not share a zone with pods with app=web,
  which rules out worker-1 (the workload's own pod web-first-0 is on worker-1)
totalNodes: 1
why: The workload's own pod web-first-0 is on worker-1.
workarounds:
- actions:
  - relax-placement
  - change-rollout
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"},"template":{"spec":{"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":{"matchLabels":{"app":"web"}},"topologyKey":"topology.kubernetes.io/zone"},"weight":100}],"requiredDuringSchedulingIgnoredDuringExecution":null}}}}}}'
  impact: downtime
  nodes:
  - worker-1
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
