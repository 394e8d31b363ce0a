---
apiVersion: v1
kind: Service
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: client
    port: 2379
    protocol: TCP
    targetPort: 2379
  - name: peer
    port: 2380
    protocol: TCP
    targetPort: 2380
  - name: metrics
    port: 2381
    protocol: TCP
    targetPort: 2381
  publishNotReadyAddresses: true
  selector:
    etcdhook.io/cluster: orders
    etcdhook.io/component: member
---
apiVersion: v1
kind: Service
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-client
  namespace: default
spec:
  ports:
  - name: client
    port: 2379
    protocol: TCP
    targetPort: 2379
  selector:
    etcdhook.io/cluster: orders
    etcdhook.io/component: member
---
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders
  namespace: default
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders
  namespace: default
spec:
  minAvailable: 2
  selector:
    matchLabels:
      etcdhook.io/cluster: orders
      etcdhook.io/component: member
      etcdhook.io/role: voter
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-ca
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-server-keys
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-peer-keys
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-root-tls
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-client-tls
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
  name: orders-token-key
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
type: Opaque
---
apiVersion: etcdhook.io/v1alpha1
kind: EtcdMember
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/member: orders-0
  name: orders-0
  namespace: default
spec:
  clusterName: orders
  health: Healthy
  role: Follower
  version: 3.6.17
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    etcdhook.io/started: "true"
    etcdhook.io/version: 3.6.17
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/member: orders-0
  name: orders-0
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
    etcdhook.io/hash-check-flag: --feature-gates=CompactHashCheck=true
    etcdhook.io/initial-cluster: sealed=http://127.0.0.1:2380
    etcdhook.io/initial-cluster-state: existing
    etcdhook.io/inputs: v1,options=3140bc1952bc,resources=bf19f2cd29f1,spread=c4589514b2d7
    etcdhook.io/peer-check-flag: --peer-skip-client-san-verification
    etcdhook.io/quota: "4294967296"
    etcdhook.io/started: "true"
    etcdhook.io/token-key: DIGEST-OF-THE-KEY
    etcdhook.io/version: 3.6.17
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/component: member
    etcdhook.io/member: orders-0
    etcdhook.io/role: voter
  name: orders-0
  namespace: default
spec:
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - podAffinityTerm:
          labelSelector:
            matchLabels:
              etcdhook.io/cluster: orders
              etcdhook.io/component: member
          topologyKey: kubernetes.io/hostname
        weight: 100
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            etcdhook.io/cluster: orders
            etcdhook.io/component: member
        topologyKey: kubernetes.io/hostname
  automountServiceAccountToken: false
  containers:
  - args:
    - --name=orders-0
    - --data-dir=/var/lib/etcd/data
    - --listen-client-urls=https://0.0.0.0:2379
    - --listen-peer-urls=https://0.0.0.0:2380
    - --listen-metrics-urls=http://0.0.0.0:2381
    - --advertise-client-urls=https://orders-0.orders.default.svc.cluster.local:2379
    - --initial-advertise-peer-urls=https://orders-0.orders.default.svc.cluster.local:2380
    - --initial-cluster-token=orders
    - --auto-compaction-mode=periodic
    - --auto-compaction-retention=1h
    - $(HASH_CHECK_FLAG)
    - --quota-backend-bytes=4294967296
    - --snapshot-count=3968
    - --max-wals=2
    - --strict-reconfig-check=false
    - --auth-token=jwt,sign-method=HS256,ttl=24h,priv-key=/etc/etcd/token/token.key
    - --client-cert-auth
    - --trusted-ca-file=/etc/etcd/server/ca.crt
    - --cert-file=/etc/etcd/server/tls.crt
    - --key-file=/etc/etcd/server/tls.key
    - --client-cert-file=/etc/etcd/server/gateway.crt
    - --client-key-file=/etc/etcd/server/gateway.key
    - --peer-client-cert-auth
    - --peer-trusted-ca-file=/etc/etcd/peer/ca.crt
    - --peer-cert-file=/etc/etcd/peer/tls.crt
    - --peer-key-file=/etc/etcd/peer/tls.key
    - --peer-cert-allowed-hostname=peer.orders.default.svc.cluster.local
    - $(PEER_CHECK_FLAG)
    command:
    - /usr/local/bin/etcd
    env:
    - name: ETCD_INITIAL_CLUSTER
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/initial-cluster']
    - name: ETCD_INITIAL_CLUSTER_STATE
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/initial-cluster-state']
    - name: HASH_CHECK_FLAG
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/hash-check-flag']
    - name: ETCD_MAX_LEARNERS
      value: "2"
    - name: PEER_CHECK_FLAG
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/peer-check-flag']
    - name: ETCDCTL_ENDPOINTS
      value: https://orders-0.orders.default.svc.cluster.local:2379
    - name: ETCDCTL_CACERT
      value: /etc/etcd/root/ca.crt
    - name: ETCDCTL_CERT
      value: /etc/etcd/root/tls.crt
    - name: ETCDCTL_KEY
      value: /etc/etcd/root/tls.key
    image: gcr.io/etcd-development/etcd:v3.6.17
    imagePullPolicy: IfNotPresent
    livenessProbe:
      failureThreshold: 90
      httpGet:
        path: /livez
        port: 2381
        scheme: HTTP
      initialDelaySeconds: 10800
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 2
    name: etcd
    ports:
    - containerPort: 2379
      name: client
      protocol: TCP
    - containerPort: 2380
      name: peer
      protocol: TCP
    - containerPort: 2381
      name: metrics
      protocol: TCP
    readinessProbe:
      failureThreshold: 3
      httpGet:
        path: /readyz
        port: 2381
        scheme: HTTP
      periodSeconds: 1
      successThreshold: 1
      timeoutSeconds: 2
    resources:
      limits:
        memory: 4Gi
      requests:
        cpu: "1"
        memory: 4Gi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /var/lib/etcd
      name: data
    - mountPath: /etc/etcd/server
      name: server-keys
    - mountPath: /etc/etcd/peer
      name: peer-keys
    - mountPath: /etc/etcd/root
      name: root-tls
    - mountPath: /etc/etcd/token
      name: token-key
  enableServiceLinks: false
  hostname: orders-0
  restartPolicy: Always
  securityContext:
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    runAsGroup: 65532
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile:
      type: RuntimeDefault
  serviceAccountName: orders
  subdomain: orders
  topologySpreadConstraints:
  - labelSelector:
      matchLabels:
        etcdhook.io/cluster: orders
        etcdhook.io/component: member
    maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: orders-0
  - name: server-keys
    secret:
      defaultMode: 292
      secretName: orders-server-keys
  - name: peer-keys
    secret:
      defaultMode: 292
      secretName: orders-peer-keys
  - name: root-tls
    secret:
      defaultMode: 292
      secretName: orders-root-tls
  - name: token-key
    secret:
      defaultMode: 292
      secretName: orders-token-key
---
apiVersion: etcdhook.io/v1alpha1
kind: EtcdMember
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/member: orders-1
  name: orders-1
  namespace: default
spec:
  clusterName: orders
  health: Healthy
  role: Follower
  version: 3.6.17
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    etcdhook.io/started: "true"
    etcdhook.io/version: 3.6.17
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/member: orders-1
  name: orders-1
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
    etcdhook.io/hash-check-flag: --feature-gates=CompactHashCheck=true
    etcdhook.io/initial-cluster: sealed=http://127.0.0.1:2380
    etcdhook.io/initial-cluster-state: existing
    etcdhook.io/inputs: v1,options=3140bc1952bc,resources=bf19f2cd29f1,spread=c4589514b2d7
    etcdhook.io/peer-check-flag: --peer-skip-client-san-verification
    etcdhook.io/quota: "4294967296"
    etcdhook.io/started: "true"
    etcdhook.io/token-key: DIGEST-OF-THE-KEY
    etcdhook.io/version: 3.6.17
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/component: member
    etcdhook.io/member: orders-1
    etcdhook.io/role: voter
  name: orders-1
  namespace: default
spec:
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - podAffinityTerm:
          labelSelector:
            matchLabels:
              etcdhook.io/cluster: orders
              etcdhook.io/component: member
          topologyKey: kubernetes.io/hostname
        weight: 100
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            etcdhook.io/cluster: orders
            etcdhook.io/component: member
        topologyKey: kubernetes.io/hostname
  automountServiceAccountToken: false
  containers:
  - args:
    - --name=orders-1
    - --data-dir=/var/lib/etcd/data
    - --listen-client-urls=https://0.0.0.0:2379
    - --listen-peer-urls=https://0.0.0.0:2380
    - --listen-metrics-urls=http://0.0.0.0:2381
    - --advertise-client-urls=https://orders-1.orders.default.svc.cluster.local:2379
    - --initial-advertise-peer-urls=https://orders-1.orders.default.svc.cluster.local:2380
    - --initial-cluster-token=orders
    - --auto-compaction-mode=periodic
    - --auto-compaction-retention=1h
    - $(HASH_CHECK_FLAG)
    - --quota-backend-bytes=4294967296
    - --snapshot-count=3968
    - --max-wals=2
    - --strict-reconfig-check=false
    - --auth-token=jwt,sign-method=HS256,ttl=24h,priv-key=/etc/etcd/token/token.key
    - --client-cert-auth
    - --trusted-ca-file=/etc/etcd/server/ca.crt
    - --cert-file=/etc/etcd/server/tls.crt
    - --key-file=/etc/etcd/server/tls.key
    - --client-cert-file=/etc/etcd/server/gateway.crt
    - --client-key-file=/etc/etcd/server/gateway.key
    - --peer-client-cert-auth
    - --peer-trusted-ca-file=/etc/etcd/peer/ca.crt
    - --peer-cert-file=/etc/etcd/peer/tls.crt
    - --peer-key-file=/etc/etcd/peer/tls.key
    - --peer-cert-allowed-hostname=peer.orders.default.svc.cluster.local
    - $(PEER_CHECK_FLAG)
    command:
    - /usr/local/bin/etcd
    env:
    - name: ETCD_INITIAL_CLUSTER
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/initial-cluster']
    - name: ETCD_INITIAL_CLUSTER_STATE
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/initial-cluster-state']
    - name: HASH_CHECK_FLAG
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/hash-check-flag']
    - name: ETCD_MAX_LEARNERS
      value: "2"
    - name: PEER_CHECK_FLAG
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/peer-check-flag']
    - name: ETCDCTL_ENDPOINTS
      value: https://orders-1.orders.default.svc.cluster.local:2379
    - name: ETCDCTL_CACERT
      value: /etc/etcd/root/ca.crt
    - name: ETCDCTL_CERT
      value: /etc/etcd/root/tls.crt
    - name: ETCDCTL_KEY
      value: /etc/etcd/root/tls.key
    image: gcr.io/etcd-development/etcd:v3.6.17
    imagePullPolicy: IfNotPresent
    livenessProbe:
      failureThreshold: 90
      httpGet:
        path: /livez
        port: 2381
        scheme: HTTP
      initialDelaySeconds: 10800
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 2
    name: etcd
    ports:
    - containerPort: 2379
      name: client
      protocol: TCP
    - containerPort: 2380
      name: peer
      protocol: TCP
    - containerPort: 2381
      name: metrics
      protocol: TCP
    readinessProbe:
      failureThreshold: 3
      httpGet:
        path: /readyz
        port: 2381
        scheme: HTTP
      periodSeconds: 1
      successThreshold: 1
      timeoutSeconds: 2
    resources:
      limits:
        memory: 4Gi
      requests:
        cpu: "1"
        memory: 4Gi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /var/lib/etcd
      name: data
    - mountPath: /etc/etcd/server
      name: server-keys
    - mountPath: /etc/etcd/peer
      name: peer-keys
    - mountPath: /etc/etcd/root
      name: root-tls
    - mountPath: /etc/etcd/token
      name: token-key
  enableServiceLinks: false
  hostname: orders-1
  restartPolicy: Always
  securityContext:
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    runAsGroup: 65532
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile:
      type: RuntimeDefault
  serviceAccountName: orders
  subdomain: orders
  topologySpreadConstraints:
  - labelSelector:
      matchLabels:
        etcdhook.io/cluster: orders
        etcdhook.io/component: member
    maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: orders-1
  - name: server-keys
    secret:
      defaultMode: 292
      secretName: orders-server-keys
  - name: peer-keys
    secret:
      defaultMode: 292
      secretName: orders-peer-keys
  - name: root-tls
    secret:
      defaultMode: 292
      secretName: orders-root-tls
  - name: token-key
    secret:
      defaultMode: 292
      secretName: orders-token-key
---
apiVersion: etcdhook.io/v1alpha1
kind: EtcdMember
metadata:
  annotations: {}
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/member: orders-2
  name: orders-2
  namespace: default
spec:
  clusterName: orders
  health: Healthy
  role: Follower
  version: 3.6.17
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    etcdhook.io/started: "true"
    etcdhook.io/version: 3.6.17
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/member: orders-2
  name: orders-2
  namespace: default
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: UID-OF-THE-NAMESPACE
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
    etcdhook.io/hash-check-flag: --feature-gates=CompactHashCheck=true
    etcdhook.io/initial-cluster: sealed=http://127.0.0.1:2380
    etcdhook.io/initial-cluster-state: existing
    etcdhook.io/inputs: v1,options=3140bc1952bc,resources=bf19f2cd29f1,spread=c4589514b2d7
    etcdhook.io/peer-check-flag: --peer-skip-client-san-verification
    etcdhook.io/quota: "4294967296"
    etcdhook.io/started: "true"
    etcdhook.io/token-key: DIGEST-OF-THE-KEY
    etcdhook.io/version: 3.6.17
  labels:
    app.kubernetes.io/instance: orders
    app.kubernetes.io/managed-by: etcd-hook
    app.kubernetes.io/name: etcd
    etcdhook.io/cluster: orders
    etcdhook.io/component: member
    etcdhook.io/member: orders-2
    etcdhook.io/role: voter
  name: orders-2
  namespace: default
spec:
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - podAffinityTerm:
          labelSelector:
            matchLabels:
              etcdhook.io/cluster: orders
              etcdhook.io/component: member
          topologyKey: kubernetes.io/hostname
        weight: 100
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            etcdhook.io/cluster: orders
            etcdhook.io/component: member
        topologyKey: kubernetes.io/hostname
  automountServiceAccountToken: false
  containers:
  - args:
    - --name=orders-2
    - --data-dir=/var/lib/etcd/data
    - --listen-client-urls=https://0.0.0.0:2379
    - --listen-peer-urls=https://0.0.0.0:2380
    - --listen-metrics-urls=http://0.0.0.0:2381
    - --advertise-client-urls=https://orders-2.orders.default.svc.cluster.local:2379
    - --initial-advertise-peer-urls=https://orders-2.orders.default.svc.cluster.local:2380
    - --initial-cluster-token=orders
    - --auto-compaction-mode=periodic
    - --auto-compaction-retention=1h
    - $(HASH_CHECK_FLAG)
    - --quota-backend-bytes=4294967296
    - --snapshot-count=3968
    - --max-wals=2
    - --strict-reconfig-check=false
    - --auth-token=jwt,sign-method=HS256,ttl=24h,priv-key=/etc/etcd/token/token.key
    - --client-cert-auth
    - --trusted-ca-file=/etc/etcd/server/ca.crt
    - --cert-file=/etc/etcd/server/tls.crt
    - --key-file=/etc/etcd/server/tls.key
    - --client-cert-file=/etc/etcd/server/gateway.crt
    - --client-key-file=/etc/etcd/server/gateway.key
    - --peer-client-cert-auth
    - --peer-trusted-ca-file=/etc/etcd/peer/ca.crt
    - --peer-cert-file=/etc/etcd/peer/tls.crt
    - --peer-key-file=/etc/etcd/peer/tls.key
    - --peer-cert-allowed-hostname=peer.orders.default.svc.cluster.local
    - $(PEER_CHECK_FLAG)
    command:
    - /usr/local/bin/etcd
    env:
    - name: ETCD_INITIAL_CLUSTER
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/initial-cluster']
    - name: ETCD_INITIAL_CLUSTER_STATE
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/initial-cluster-state']
    - name: HASH_CHECK_FLAG
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/hash-check-flag']
    - name: ETCD_MAX_LEARNERS
      value: "2"
    - name: PEER_CHECK_FLAG
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['etcdhook.io/peer-check-flag']
    - name: ETCDCTL_ENDPOINTS
      value: https://orders-2.orders.default.svc.cluster.local:2379
    - name: ETCDCTL_CACERT
      value: /etc/etcd/root/ca.crt
    - name: ETCDCTL_CERT
      value: /etc/etcd/root/tls.crt
    - name: ETCDCTL_KEY
      value: /etc/etcd/root/tls.key
    image: gcr.io/etcd-development/etcd:v3.6.17
    imagePullPolicy: IfNotPresent
    livenessProbe:
      failureThreshold: 90
      httpGet:
        path: /livez
        port: 2381
        scheme: HTTP
      initialDelaySeconds: 10800
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 2
    name: etcd
    ports:
    - containerPort: 2379
      name: client
      protocol: TCP
    - containerPort: 2380
      name: peer
      protocol: TCP
    - containerPort: 2381
      name: metrics
      protocol: TCP
    readinessProbe:
      failureThreshold: 3
      httpGet:
        path: /readyz
        port: 2381
        scheme: HTTP
      periodSeconds: 1
      successThreshold: 1
      timeoutSeconds: 2
    resources:
      limits:
        memory: 4Gi
      requests:
        cpu: "1"
        memory: 4Gi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
    - mountPath: /var/lib/etcd
      name: data
    - mountPath: /etc/etcd/server
      name: server-keys
    - mountPath: /etc/etcd/peer
      name: peer-keys
    - mountPath: /etc/etcd/root
      name: root-tls
    - mountPath: /etc/etcd/token
      name: token-key
  enableServiceLinks: false
  hostname: orders-2
  restartPolicy: Always
  securityContext:
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    runAsGroup: 65532
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile:
      type: RuntimeDefault
  serviceAccountName: orders
  subdomain: orders
  topologySpreadConstraints:
  - labelSelector:
      matchLabels:
        etcdhook.io/cluster: orders
        etcdhook.io/component: member
    maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: orders-2
  - name: server-keys
    secret:
      defaultMode: 292
      secretName: orders-server-keys
  - name: peer-keys
    secret:
      defaultMode: 292
      secretName: orders-peer-keys
  - name: root-tls
    secret:
      defaultMode: 292
      secretName: orders-root-tls
  - name: token-key
    secret:
      defaultMode: 292
      secretName: orders-token-key
