apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchmate
spec:
  maxUnavailable: 1
  # An outage of the database makes every replica unready, and must not block a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: watchmate}
