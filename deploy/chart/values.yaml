image:
  # Snapshots, restores, recoveries and defragmentation run this image too, in the clusters' namespaces.
  repository: etcd-hook
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# On every object of this chart, and on the hook's Pods.
commonLabels: {}
commonAnnotations: {}
# On the hook's Pods only.
podLabels: {}
podAnnotations: {}

replicas: 2
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 256Mi}
nodeSelector: {}
tolerations: []
# Empty prefers one replica per node.
affinity: {}
priorityClassName: ""

# How Metacontroller and the hook recognise each other. The chart makes what is not named here, and keeps it
# over upgrades. That needs Helm's lookup, so with Argo CD or helm template, name both Secrets.
credentials:
  # A Secret with tls.crt and tls.key for RELEASE.NAMESPACE.svc, and the ca.crt that signed them.
  tlsSecret: ""
  # A Secret with a key token of 16 or more characters.
  tokenSecret: ""
  # Change this after changing a named Secret: Metacontroller reads credentials only when its controller changes.
  revision: ""

crds:
  # False for a second release that shares them. They are never deleted with a release.
  install: true

certManager:
  # Lets clusters use cert-manager's issuers. auto turns it on if cert-manager is installed now.
  enabled: auto

# To shard: labels for the controllers, which Metacontroller's --target-label-selector matches,
# and the labels of the EtcdClusters and EtcdSnapshots that this release serves.
controllerLabels: {}
parentSelector: {}

# All but the dashboard need the Prometheus Operator's CRDs.
monitoring:
  # Scrapes the hook.
  serviceMonitor: false
  # Scrapes the members of every EtcdCluster.
  podMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # For the selectors of your Prometheus.
  labels: {}
