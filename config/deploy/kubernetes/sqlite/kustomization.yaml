# One bot, with its database on a volume.
#   kubectl apply -k config/deploy/kubernetes/sqlite
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: watchmate
resources: [../base, volume.yaml]
patches:
  - path: deployment.yaml
  - path: service.yaml
