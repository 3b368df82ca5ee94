apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchmate
spec:
  # A second bot on the same file is refused, so the old one must end before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  template:
    spec:
      volumes:
        - name: home
          emptyDir: null
          persistentVolumeClaim: {claimName: watchmate}
