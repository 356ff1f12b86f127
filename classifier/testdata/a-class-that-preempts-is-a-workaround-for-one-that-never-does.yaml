blockers:
- cause: resource
  detail: the pod requests 2 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "2"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: worker-1
    nodes: 1
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 1 node like worker-1
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
notes:
- 'The pod''s priority class is polite (1000), with preemptionPolicy: Never, so it
  evicts nothing.'
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
priority: 1000
priorityClass: polite
severity: critical
summary: the pod requests 2 cpu, and worker-1 has none free
totalNodes: 1
workarounds:
- actions:
  - raise-priority
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"preemptionPolicy":null,"priority":null,"priorityClassName":"urgent"}}}}'
  impact: eviction
  nodes:
  - worker-1
  title: Give the pods the priority class urgent (1000)
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"preemptionPolicy":"Never","priority":1000,"priorityClassName":"polite"}}}}'
  verified: true
  victims:
  - namespace: other
    node: worker-1
  warning: 'The scheduler then evicts a pod in the namespace other from worker-1,
    unless a disruption budget, which could not be read, steers it to others. The
    pods then outrank others for good: ask whoever owns the class.'
  yaml: |
    spec:
      template:
        spec:
          preemptionPolicy: null
          priority: null
          priorityClassName: urgent
workload:
  kind: Deployment
  name: web
