# A cluster with two users, and a Pod that writes a key as one of them.
apiVersion: etcdhook.io/v1alpha1
kind: EtcdCluster
metadata:
  name: apps
spec:
  version: 3.6.17
  storage: {size: 1Gi}
  auth:
    enabled: true
    users:
      - name: orders
        access: [{prefix: /orders/, mode: ReadWrite}, {key: /shared/flag, mode: Read}]
        secretMetadata:
          labels: {team: orders}
      - name: gateway
        login: Password
        access: [{prefix: /routes/, mode: ReadWrite}]
---
apiVersion: v1
kind: Pod
metadata:
  name: orders
spec:
  restartPolicy: OnFailure
  containers:
    - name: etcdctl
      image: gcr.io/etcd-development/etcd:v3.6.17
      command: [etcdctl, put, /orders/1, new]
      env:
        - name: ETCDCTL_ENDPOINTS
          valueFrom: {secretKeyRef: {name: apps-user-orders, key: endpoint}}
        - {name: ETCDCTL_CACERT, value: /etcd/ca.crt}
        - {name: ETCDCTL_CERT, value: /etcd/tls.crt}
        - {name: ETCDCTL_KEY, value: /etcd/tls.key}
      volumeMounts:
        - {name: etcd, mountPath: /etcd, readOnly: true}
  volumes:
    - name: etcd
      secret: {secretName: apps-user-orders}
