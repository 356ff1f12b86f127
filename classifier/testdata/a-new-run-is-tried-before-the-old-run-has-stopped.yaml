blockers:
- cause: pod-affinity
  detail: by its anti-affinity, the pod may not share a node with pods with app=web,
    which rules out worker-1 (the workload's own old pod web-1-0 is on worker-1)
  nodeCount: 1
  nodes:
  - worker-1
cause: pod-affinity
fixes:
- actions:
  - restart
  appliedBy: team
  commands:
  - kubectl -n shop delete job web-1 --ignore-not-found
  - kubectl -n shop create job web-1-rerun --from=cronjob/web
  detail: The template has changed since they were made, and a CronJob does not replace
    a Pending pod by itself.
  impact: downtime
  nodes:
  - worker-1
  title: Replace the stuck pods with ones from the current template
  verified: false
  warning: 'A Job keeps the template that it started with, so this deletes the stuck
    run and starts a new one now. That cannot be undone. This means downtime: the
    running pods stop before the new ones are up. Each new pod may wait five minutes:
    anti-affinity keeps it off an old one''s node, and the scheduler does not notice
    when that one has gone.'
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
groupKey: pod-affinity/shop/CronJob/web
headline: its anti-affinity rules out each node that has pods with app=web
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: kubernetes.io/hostname
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the pod affinity of shop/CronJob/web
pendingPods: 1
pods:
- web-1-1
severity: warning
summary: by its anti-affinity, the pod may not share a node with pods with app=web,
  which rules out worker-1 (the workload's own old pod web-1-0 is on worker-1)
totalNodes: 1
why: The workload's own old pod web-1-0 is on worker-1.
workload:
  kind: CronJob
  name: web
