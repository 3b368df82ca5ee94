# For webhooks, and for chat platforms in HTTP mode.
apiVersion: v1
kind: Service
metadata:
  name: watchmate
  labels: {app.kubernetes.io/name: watchmate}
spec:
  selector: {app.kubernetes.io/name: watchmate}
  ports:
    - {name: http, port: 8080, targetPort: http}
