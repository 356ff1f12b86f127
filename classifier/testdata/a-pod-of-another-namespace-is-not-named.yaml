blockers:
- cause: host-port
  detail: host port 8080 is taken on worker-1, by a pod in the namespace other
  nodeCount: 1
  nodes:
  - worker-1
cause: host-port
fixes:
- appliedBy: team
  detail: A node can give a port to one pod only. With hostNetwork, every container
    port is a host port.
  title: Drop the hostPort and use a Service, choose another port, or add a node
  verified: false
groupKey: host-port/8080
namespace: shop
nodeGroups:
- failures:
  - cause: host-port
    subject: "8080"
  nodeCount: 1
  nodes:
  - worker-1
obstacle: host port 8080
pendingPods: 1
pods:
- web-first-0
summary: host port 8080 is taken on worker-1, by a pod in the namespace other
totalNodes: 1
workload:
  kind: Deployment
  name: web
