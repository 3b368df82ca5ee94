apiVersion: v1
kind: Service
metadata:
  name: watchmate
spec:
  # There is no other pod to turn to, and one that is starting can already take alerts.
  publishNotReadyAddresses: true
