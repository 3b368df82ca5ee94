# Several replicas, on a PostgreSQL of yours. The Secret must hold WATCHMATE_DATABASE_URL.
#   kubectl apply -k config/deploy/kubernetes/postgres
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: watchmate
resources: [../base, disruption-budget.yaml]
patches:
  - path: deployment.yaml
