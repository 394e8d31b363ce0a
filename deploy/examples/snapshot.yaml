apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: etcdhook.io/v1alpha1
kind: EtcdSnapshot
metadata:
  name: first
spec:
  clusterRef: {name: demo}
  destination:
    pvc: {claimName: backups}
