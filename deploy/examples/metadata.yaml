apiVersion: etcdhook.io/v1alpha1
kind: EtcdCluster
metadata:
  name: demo
spec:
  version: 3.6.17
  additionalMetadata:
    labels:
      team: payments
      cost-center: "4711"
    annotations:
      example.com/owner: payments@example.com
    pods:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "2381"
    volumeClaims:
      labels:
        backup: daily
        team: storage # overrides the shared key, on PVCs only
