blockers:
- cause: resource
  detail: the pod requests 7 cpu, more than the only node of the pool general has
    at all (4 cpu)
  nodeCount: 1
  nodes:
  - general-1
  pools:
  - general
  shortage:
    free: "4"
    requested: "7"
    resource: cpu
    total: "4"
- cause: taint
  detail: the pod does not tolerate the taint dedicated=shop:NoSchedule
  nodeCount: 1
  nodes:
  - shop-1
  pools:
  - shop
  taint:
    effect: NoSchedule
    key: dedicated
    value: shop
cause: resource
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"shop"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector eks.amazonaws.com/nodegroup: "shop".'
  impact: none
  nodes:
  - shop-1
  title: Tolerate dedicated=shop:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  warning: 'This is not enough for more than 2 of the 4 replicas: what remains is
    too little free cpu on 2 nodes of the pools general and shop.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: shop
- actions:
  - tolerate
  - add-capacity
  appliedBy: admin
  capacity:
    like: shop-1
    nodes: 1
    pool: shop
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"shop"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector eks.amazonaws.com/nodegroup: "shop". The number comes
    from copies of shop-1, with its DaemonSets.'
  impact: none
  title: Tolerate dedicated=shop:NoSchedule, and add 1 node to the pool shop
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: shop
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - general-1
  pool: general
- failures:
  - cause: taint
    subject: dedicated=shop:NoSchedule
  nodeCount: 1
  nodes:
  - shop-1
  pool: shop
obstacle: a shortage of cpu
pendingPods: 4
pods:
- web-first-0
- web-first-1
- web-first-2
- web-first-3
pool: general
severity: critical
summary: the pod requests 7 cpu, more than the only node of the pool general has at
  all (4 cpu)
totalNodes: 2
workload:
  kind: Deployment
  name: web
