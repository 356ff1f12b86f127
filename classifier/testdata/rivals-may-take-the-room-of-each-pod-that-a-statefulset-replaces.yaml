blockers:
- cause: resource
  detail: 'the pod requests 1500m cpu, and no one node has that much free: the most
    is 1 on birch, of 3800m in total over 4 nodes'
  nodeCount: 4
  nodes:
  - ash
  - birch
  - elm
  - fir
  shortage:
    free: "1"
    requested: 1500m
    resource: cpu
    total: 3900m
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: ash
    nodes: 2
  detail: The number comes from copies of ash, with its DaemonSets. The number allows
    for 2 other Pending pods that would take the new room too.
  impact: none
  rivals: 2
  title: Add 2 nodes like ash
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 4
  nodes:
  - ash
  - birch
  - elm
  - fir
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-4
severity: warning
summary: 'the pod requests 1500m cpu, and no one node has that much free: the most
  is 1 on birch, of 3800m in total over 4 nodes'
totalNodes: 4
workarounds:
- actions:
  - lower-request
  appliedBy: team
  commands:
  - kubectl -n shop patch statefulset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1"}}}]}}}}'
  - kubectl -n shop delete pod web-4 --ignore-not-found --wait=false
  detail: A StatefulSet does not replace a Pending pod by itself, so web-4 must be
    deleted.
  impact: restart
  nodes:
  - ash
  - birch
  - elm
  - fir
  rivals: 2
  title: Lower the cpu request from 1500m to 1
  undo:
  - kubectl -n shop patch statefulset web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"1500m"}}}]}}}}'
  verified: false
  warning: 'This gives up part of what the pod asked for: on a busy node it is slowed
    down or evicted when it uses more than it requests. This restarts the running
    pods. Other Pending pods may take the room that an old pod gives up, before its
    replacement does.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: "1"
workload:
  kind: StatefulSet
  name: web
