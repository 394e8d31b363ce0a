# A client of the cluster demo, in the same namespace.
apiVersion: v1
kind: Pod
metadata:
  name: hello
spec:
  restartPolicy: OnFailure
  containers:
    - name: etcdctl
      image: gcr.io/etcd-development/etcd:v3.6.17
      command: [etcdctl, put, greeting, hello]
      env:
        - {name: ETCDCTL_ENDPOINTS, value: "https://demo-client:2379"}
        - {name: ETCDCTL_CACERT, value: /etcd/ca.crt}
        - {name: ETCDCTL_CERT, value: /etcd/tls.crt}
        - {name: ETCDCTL_KEY, value: /etcd/tls.key}
      volumeMounts:
        - {name: etcd, mountPath: /etcd, readOnly: true}
  volumes:
    - name: etcd
      secret: {secretName: demo-client-tls}
