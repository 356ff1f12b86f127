blockers:
- cause: host-port
  detail: the DaemonSet monitoring/node-exporter takes host port 9100 on every node
    of the pool general, so a new one would not help
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: host-port
fixes:
- actions:
  - investigate
  appliedBy: team
  detail: A node can give a port to one pod only. With hostNetwork, every container
    port is a host port.
  impact: none
  title: Use another port than 9100, or keep the DaemonSet monitoring/node-exporter
    out of a pool
  verified: false
groupKey: host-port/9100
namespace: shop
nodeGroups:
- failures:
  - cause: host-port
    subject: "9100"
  newNode: true
  nodeCount: 0
  pool: general
obstacle: host port 9100
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the DaemonSet monitoring/node-exporter takes host port 9100 on every node
  of the pool general, so a new one would not help
totalNodes: 0
workload:
  kind: Deployment
  name: web
