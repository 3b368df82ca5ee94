apiVersion: v1
kind: Service
metadata:
  name: watchmate
spec:
  # While its chat is disconnected the only bot is unready, but can still store alerts.
  publishNotReadyAddresses: true
