apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchmate
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: watchmate}
      containers:
        - name: watchmate
          env:
            # Named, so that no pod starts without it and keeps an SQLite file of its own.
            - name: WATCHMATE_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: watchmate, key: WATCHMATE_DATABASE_URL}
