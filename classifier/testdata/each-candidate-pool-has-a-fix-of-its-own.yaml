blockers:
- cause: taint
  detail: the pod does not tolerate the taint tenant=a:NoSchedule
  nodeCount: 1
  nodes:
  - a-1
  pools:
  - a
  taint:
    effect: NoSchedule
    key: tenant
    value: a
- cause: taint
  detail: the pod does not tolerate the taint tenant=b:NoSchedule
  nodeCount: 1
  nodes:
  - b-1
  pools:
  - b
  taint:
    effect: NoSchedule
    key: tenant
    value: b
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"tenant","operator":"Equal","value":"a"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector eks.amazonaws.com/nodegroup: "a".'
  impact: none
  nodes:
  - a-1
  title: Tolerate tenant=a:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  warning: 'Every node that the pod could use is reserved, and nothing shows which
    are meant for it: check that these are.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: tenant
            operator: Equal
            value: a
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"tenant","operator":"Equal","value":"b"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector eks.amazonaws.com/nodegroup: "b".'
  impact: none
  nodes:
  - b-1
  title: Tolerate tenant=b:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  warning: 'Every node that the pod could use is reserved, and nothing shows which
    are meant for it: check that these are.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: tenant
            operator: Equal
            value: b
groupKey: taint/tenant=a:NoSchedule
headline: it does not tolerate tenant=a:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: tenant=a:NoSchedule
  nodeCount: 1
  nodes:
  - a-1
  pool: a
- failures:
  - cause: taint
    subject: tenant=b:NoSchedule
  nodeCount: 1
  nodes:
  - b-1
  pool: b
obstacle: the taint tenant=a:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: a
severity: critical
summary: the only node of the pool a would fit, but the pod does not tolerate its
  taint tenant=a:NoSchedule
totalNodes: 2
why: The only node of the pool a would fit.
workload:
  kind: Deployment
  name: web
