blockers:
- cause: pvc
  detail: the claim data has the class gp2, which needs the CSI driver ebs.csi.aws.com,
    and no node has that
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl get csidrivers,csinodes
  impact: none
  title: Install the CSI driver ebs.csi.aws.com
  verified: false
groupKey: pvc/provisioner/kubernetes.io/aws-ebs
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the provisioner kubernetes.io/aws-ebs
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data has the class gp2, which needs the CSI driver ebs.csi.aws.com,
  and no node has that
totalNodes: 1
workload:
  kind: Deployment
  name: web
