# Needs three nodes, and the Secrets orders-root (password) and orders-s3 (AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY).
apiVersion: etcdhook.io/v1alpha1
kind: EtcdCluster
metadata:
  name: orders
spec:
  version: 3.6.17
  spread: Required
  storage: {size: 20Gi}
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  options: {quotaBackendBytes: 4294967296}
  auth:
    enabled: true
    rootCredentialsSecretRef: {name: orders-root}
  backup:
    schedule: "0 * * * *"
    keep: 48
    destination:
      s3:
        endpoint: https://s3.example.com
        bucket: backups
        key: etcd
        credentialsSecretRef: {name: orders-s3}
