blockers:
- cause: pvc
  detail: 'its nodeName bypasses the scheduler, so the claim data is never bound:
    its class block has volumeBindingMode: WaitForFirstConsumer, which leaves that
    to the scheduler'
  nodeCount: 0
cause: pvc
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeName":null,"nodeSelector":{"kubernetes.io/hostname":"worker-1"}}}}}'
  detail: The provisioner disk.example.com must still deliver the volume.
  impact: restart
  nodes:
  - worker-1
  title: Replace nodeName with the nodeSelector kubernetes.io/hostname=worker-1
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeName":"worker-1","nodeSelector":null}}}}'
  verified: false
  warning: This restarts the running pods. The simulation takes a pod on a node to
    be running, so it cannot vouch for the rollout past these.
  yaml: |
    spec:
      template:
        spec:
          nodeName: null
          nodeSelector:
            kubernetes.io/hostname: worker-1
groupKey: pvc/claim/shop/data
headline: its nodeName bypasses the scheduler, so the claim data is never bound
namespace: shop
obstacle: the claim shop/data
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'its nodeName bypasses the scheduler, so the claim data is never bound: its
  class block has volumeBindingMode: WaitForFirstConsumer, which leaves that to the
  scheduler'
totalNodes: 1
why: 'Its class block has volumeBindingMode: WaitForFirstConsumer, which leaves that
  to the scheduler.'
workload:
  kind: Deployment
  name: web
