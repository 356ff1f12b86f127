blockers:
- cause: topology-spread
  detail: the spread wants the next pod in zone-c, and the pool general offers only
    topology.kubernetes.io/zone in (zone-a, zone-b)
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
- cause: taint
  detail: the pod does not tolerate the taint dedicated=archive:NoSchedule of the
    pool archive
  newNode: true
  nodeCount: 0
  pools:
  - archive
  taint:
    effect: NoSchedule
    key: dedicated
    value: archive
cause: topology-spread
fixes:
- actions:
  - relax-placement
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"topologySpreadConstraints":[{"labelSelector":{"matchLabels":{"app":"web"}},"maxSkew":1,"nodeTaintsPolicy":"Honor","topologyKey":"topology.kubernetes.io/zone","whenUnsatisfiable":"DoNotSchedule"}]}}}}'
  detail: Nodes that the pods cannot use then no longer count as empty domains. Karpenter
    then adds to the pool general, and the cloud must still deliver the machines.
  impact: restart
  pools:
  - general
  title: 'Set nodeTaintsPolicy: Honor on the spread over topology.kubernetes.io/zone'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"topologySpreadConstraints":[{"labelSelector":{"matchLabels":{"app":"web"}},"maxSkew":1,"topologyKey":"topology.kubernetes.io/zone","whenUnsatisfiable":"DoNotSchedule"}]}}}}'
  verified: true
  warning: This restarts the running pods.
  yaml: |
    spec:
      template:
        spec:
          topologySpreadConstraints:
          - labelSelector:
              matchLabels:
                app: web
            maxSkew: 1
            nodeTaintsPolicy: Honor
            topologyKey: topology.kubernetes.io/zone
            whenUnsatisfiable: DoNotSchedule
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/key","value":"topology.kubernetes.io/zone"},{"op":"add","path":"/spec/template/spec/requirements/0/values/2","value":"zone-c"}]'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Let the pool general use zone-c
  undo:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/values/2","value":"zone-c"},{"op":"remove","path":"/spec/template/spec/requirements/0/values/2"}]'
  verified: true
  warning: The pool's other pods may then get such nodes too. Its present nodes stay.
groupKey: topology-spread/shop/Deployment/web
headline: the spread wants the next pod in zone-c, and the pool general offers only
  topology.kubernetes.io/zone in (zone-a, zone-b)
namespace: shop
nodeGroups:
- failures:
  - cause: topology-spread
    subject: topology.kubernetes.io/zone
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pool: general
- failures:
  - cause: taint
    subject: dedicated=archive:NoSchedule
  newNode: true
  nodeCount: 0
  pool: archive
obstacle: the topology spread of shop/Deployment/web
pendingPods: 1
pods:
- web-first-2
pool: general
severity: warning
summary: the spread wants the next pod in zone-c, and the pool general offers only
  topology.kubernetes.io/zone in (zone-a, zone-b); Karpenter counts zone-c because
  the pool archive has it
totalNodes: 2
why: Karpenter counts zone-c because the pool archive has it.
workload:
  kind: Deployment
  name: web
