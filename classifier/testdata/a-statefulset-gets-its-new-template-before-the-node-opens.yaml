blockers:
- cause: cordon
  detail: worker-1 is cordoned
  nodeCount: 1
  nodes:
  - worker-1
cause: cordon
fixes:
- actions:
  - uncordon
  appliedBy: admin
  commands:
  - kubectl uncordon worker-1
  impact: none
  nodes:
  - worker-1
  title: Uncordon worker-1
  undo:
  - kubectl cordon worker-1
  verified: false
  warning: 'This is not enough for more than 1 of the 2 replicas: what remains is
    too little free cpu on worker-1. A node is cordoned on purpose: check that no
    maintenance or drain is under way.'
- actions:
  - wait
  appliedBy: admin
  commands:
  - kubectl get nodes --field-selector spec.unschedulable=true
  detail: A node that an autoscaler or an upgrade is draining should be left to go.
  impact: none
  title: Finish the maintenance and uncordon the nodes
  verified: false
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: worker-1
    nodes: 2
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 2 nodes like worker-1
  verified: false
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
severity: critical
summary: worker-1 would fit, but is cordoned
totalNodes: 1
workarounds:
- actions:
  - uncordon
  - lower-request
  appliedBy: admin
  commands:
  - kubectl -n shop patch statefulset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}]}}}}'
  - kubectl -n shop delete pod web-0 --ignore-not-found --wait=false
  - kubectl uncordon worker-1
  detail: A StatefulSet does not replace a Pending pod by itself, so web-0 must be
    deleted.
  impact: none
  nodes:
  - worker-1
  title: Uncordon worker-1, and lower the cpu request from 4 to 2
  undo:
  - kubectl cordon worker-1
  - kubectl -n shop patch statefulset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}}}'
  verified: true
  warning: 'A node is cordoned on purpose: check that no maintenance or drain is under
    way. This gives up part of what the pod asked for: on a busy node it is slowed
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
workload:
  kind: StatefulSet
  name: web
