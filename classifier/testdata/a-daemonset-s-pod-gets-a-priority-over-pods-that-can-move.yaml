blockers:
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - raise-priority
  appliedBy: admin
  commands:
  - kubectl create priorityclass tied-to-node --value=1000
  - kubectl -n shop patch daemonset agent --type=merge -p '{"spec":{"template":{"spec":{"priorityClassName":"tied-to-node"}}}}'
  detail: They are tied to their node, and the pods in their way can run on another.
  impact: eviction
  nodes:
  - worker-1
  title: Create the priority class tied-to-node (1000), and give it to the pods
  undo:
  - kubectl -n shop patch daemonset agent --type=merge -p '{"spec":{"template":{"spec":{"priorityClassName":null}}}}'
  - kubectl delete priorityclass tied-to-node
  verified: true
  victims:
  - name: filler-first-0
    namespace: shop
    node: worker-1
  warning: The scheduler then evicts the pod filler-first-0 from worker-1, unless
    a disruption budget, which could not be read, steers it to others.
  yaml: |
    spec:
      template:
        spec:
          priorityClassName: tied-to-node
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of cpu
pendingPods: 1
pods:
- agent-0
severity: critical
summary: the pod requests 1 cpu, and worker-1 has none free
totalNodes: 2
workload:
  kind: DaemonSet
  name: agent
