# Three members, mutual TLS, and 10Gi volumes that outlive the cluster.
apiVersion: etcdhook.io/v1alpha1
kind: EtcdCluster
metadata:
  name: demo
spec:
  version: 3.6.17
