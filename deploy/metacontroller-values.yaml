# Values for Metacontroller's own chart, v4.17.2.

fullnameOverride: metacontroller
image:
  tag: v4.17.2

# A StatefulSet does not replace a Pod on a dead node, so a standby waits on another one.
replicas: 2
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {app.kubernetes.io/name: metacontroller-helm}
podDisruptionBudget: {maxUnavailable: 1}

commandArgs:
  # Only one replica may be at work. Keep this flag if you replace the list.
  - --leader-election
  # With the defaults of 5, 10 and 5, one label on ten clusters takes half a minute.
  - --client-go-qps=500
  - --client-go-burst=1000
  - --workers=20
  # How soon a newly installed CRD is noticed.
  - --discovery-interval=10s
  - --cache-flush-interval=30m
  - --health-probe-bind-address=:8081
  # From level 5 on, it logs what it writes, keys included.
  - --zap-log-level=info

env:
  # Merging makes much garbage. This trades some memory for CPU.
  - {name: GOGC, value: "300"}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources:
  requests: {cpu: 100m, memory: 256Mi}

# What etcd-hook needs, in place of the chart's default of everything. Add the rules of any other hooks that you run.
clusterRole:
  rules:
    - apiGroups: [metacontroller.k8s.io]
      resources: [compositecontrollers, decoratorcontrollers, controllerrevisions]
      verbs: [get, list, watch]
    - apiGroups: [apiextensions.k8s.io]
      resources: [customresourcedefinitions]
      verbs: [get, list, watch]
    - apiGroups: ["", events.k8s.io]
      resources: [events]
      verbs: [create, patch]
    - apiGroups: [""]
      resources: [namespaces]
      verbs: [get, list, watch]
    - apiGroups: [coordination.k8s.io]
      resources: [leases]
      verbs: [get, create, update]
    # Parents. Their finalizers are for setting owner references, where those are policed.
    - apiGroups: [etcdhook.io]
      resources: [etcdclusters]
      verbs: [get, list, watch]
    - apiGroups: [etcdhook.io]
      resources: [etcdclusters/status, etcdclusters/finalizers, etcdsnapshots/status, etcdsnapshots/finalizers]
      verbs: [update]
    # Children.
    - apiGroups: [etcdhook.io]
      resources: [etcdmembers, etcdsnapshots]
      verbs: &manage [get, list, watch, create, update, delete]
    - apiGroups: [""]
      resources: [pods, persistentvolumeclaims, services, serviceaccounts, secrets]
      verbs: *manage
    - apiGroups: [policy]
      resources: [poddisruptionbudgets]
      verbs: *manage
    - apiGroups: [cert-manager.io]
      resources: [certificates]
      verbs: *manage
