blockers:
- cause: taint
  detail: the pod does not tolerate the taint node-role.kubernetes.io/control-plane:NoSchedule,
    which means that the node is kept for the control plane
  nodeCount: 1
  nodes:
  - control-1
  taint:
    effect: NoSchedule
    key: node-role.kubernetes.io/control-plane
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"node-role.kubernetes.io/master","operator":"Exists"},{"effect":"NoSchedule","key":"node-role.kubernetes.io/control-plane","operator":"Exists"}]}}}}'
  impact: none
  nodes:
  - control-1
  title: Tolerate node-role.kubernetes.io/control-plane:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"node-role.kubernetes.io/master","operator":"Exists"}]}}}}'
  verified: true
  warning: The pod will compete with the API server and etcd for the node, which can
    slow the whole cluster.
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: node-role.kubernetes.io/master
            operator: Exists
          - effect: NoSchedule
            key: node-role.kubernetes.io/control-plane
            operator: Exists
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a worker node
  verified: false
groupKey: taint/node-role.kubernetes.io/control-plane:NoSchedule
headline: it does not tolerate node-role.kubernetes.io/control-plane:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: node-role.kubernetes.io/control-plane:NoSchedule
  nodeCount: 1
  nodes:
  - control-1
notes:
- 'The pod tolerates node-role.kubernetes.io/master, but this cluster uses node-role.kubernetes.io/control-plane:
  Kubernetes renamed the taint in 1.24.'
obstacle: the taint node-role.kubernetes.io/control-plane:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: control-1 would fit, but the pod does not tolerate its taint node-role.kubernetes.io/control-plane:NoSchedule
totalNodes: 1
why: control-1 would fit.
workload:
  kind: Deployment
  name: web
