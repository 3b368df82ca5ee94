# SQLite needs a local or block volume, not NFS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: watchmate
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
