blockers:
- cause: cordon
  detail: worker-1 is cordoned
  nodeCount: 1
  nodes:
  - worker-1
cause: cordon
fixes:
- appliedBy: admin
  commands:
  - kubectl -n shop patch statefulset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}]}}}}'
  - kubectl -n shop delete pod web-0 --ignore-not-found
  - kubectl uncordon worker-1
  detail: A StatefulSet does not replace a Pending pod by itself, so web-0 must be
    deleted.
  nodes:
  - worker-1
  title: Uncordon worker-1, and lower the cpu request from 4 to 2
  undo:
  - kubectl cordon worker-1
  - kubectl -n shop patch statefulset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}}}'
  verified: true
  warning: 'A node is cordoned on purpose: check that no maintenance or drain is under
    way. Do this only if the pod really needs no more: on a busy node it is slowed
    down or evicted when it uses more than it requests.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: "2"
groupKey: cordon
namespace: shop
nodeGroups:
- failures:
  - cause: cordon
    subject: cordoned
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the cordon on worker-1
pendingPods: 1
pods:
- web-0
summary: worker-1 would fit, but is cordoned
totalNodes: 1
workload:
  kind: StatefulSet
  name: web
