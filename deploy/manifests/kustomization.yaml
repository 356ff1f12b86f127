# Use this as the base of your own kustomization, which names your image and your config: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - unpend.yaml
