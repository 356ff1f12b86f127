blockers:
- cause: taint
  detail: the pod does not tolerate the taint tenant=shop:NoSchedule
  nodeCount: 1
  nodes:
  - shop-1
  pools:
  - shop
  taint:
    effect: NoSchedule
    key: tenant
    value: shop
- cause: taint
  detail: the pod does not tolerate the taint tenant=billing:NoSchedule
  nodeCount: 1
  nodes:
  - billing-1
  taint:
    effect: NoSchedule
    key: tenant
    value: billing
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"tenant","operator":"Equal","value":"shop"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector eks.amazonaws.com/nodegroup: "shop".'
  impact: none
  nodes:
  - shop-1
  title: Tolerate tenant=shop:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: tenant
            operator: Equal
            value: shop
groupKey: taint/tenant=shop:NoSchedule
headline: it does not tolerate tenant=shop:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: tenant=shop:NoSchedule
  nodeCount: 1
  nodes:
  - shop-1
  pool: shop
- failures:
  - cause: taint
    subject: tenant=billing:NoSchedule
  nodeCount: 1
  nodes:
  - billing-1
obstacle: the taint tenant=shop:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: shop
severity: critical
summary: the only node of the pool shop would fit, but the pod does not tolerate its
  taint tenant=shop:NoSchedule
totalNodes: 2
why: The only node of the pool shop would fit.
workload:
  kind: Deployment
  name: web
