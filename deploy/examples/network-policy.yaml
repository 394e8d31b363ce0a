# What the cluster demo needs where all traffic is denied by default.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: demo
spec:
  podSelector:
    matchLabels: {etcdhook.io/cluster: demo}
  policyTypes: [Ingress, Egress]
  ingress:
    # Members, and snapshot, archiver and defragmentation Pods.
    - from: [{podSelector: {matchLabels: {etcdhook.io/cluster: demo}}}]
      ports: [{port: 2379}, {port: 2380}]
    # The hook.
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: etcd-hook}}}]
      ports: [{port: 2379}, {port: 2381}]
    # Your applications. Port 2382 is for auth.plainTextClients. Add Prometheus, on port 2381.
    - from: [{podSelector: {matchLabels: {etcd-client: demo}}}]
      ports: [{port: 2379}, {port: 2382}]
  egress:
    - to: [{podSelector: {matchLabels: {etcdhook.io/cluster: demo}}}]
    # DNS, whose Pods listen on 5353 in OpenShift. Add your S3 server.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}, {port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}]
