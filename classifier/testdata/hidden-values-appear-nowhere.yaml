autoscaler:
  message: Failed to schedule pod, did not tolerate taint (taint=customer:NoSchedule)
  name: Karpenter
  nodeComing: false
blockers:
- cause: taint
  detail: the pod does not tolerate the taint customer:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: customer
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"customer","operator":"Equal","value":"other"},{"effect":"NoSchedule","key":"customer","operator":"Exists"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - db-1
  title: Tolerate customer:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"customer","operator":"Equal","value":"other"}]}}}}'
  verified: true
  warning: The pod tolerates another value of customer. If that is for a pool which
    has no nodes now, bring that pool back instead.
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: customer
            operator: Equal
            value: other
          - effect: NoSchedule
            key: customer
            operator: Exists
groupKey: taint/customer:NoSchedule
headline: it does not tolerate customer:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: customer:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
notes:
- The pod's toleration for customer has the value "other", but the taint has another
  value.
obstacle: the taint customer:NoSchedule
pendingPods: 1
pods:
- web-first-0
schedulerMessage: '0/1 nodes are available: 1 node(s) had untolerated taint {customer:
  }.'
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint customer:NoSchedule
totalNodes: 1
unchecked:
- Karpenter's pools could not be read, so only the nodes that exist were judged. `kubectl
  get nodepools,nodeclaims -A -o yaml` would supply them.
why: db-1 would fit.
workload:
  kind: Deployment
  name: web
