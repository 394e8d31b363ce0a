{{- $object := dict "root" . "labels" .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "etcd-hook.object" $object | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "etcd-hook.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      tlsConfig:
        serverName: {{ include "etcd-hook.host" . }}
        ca:
          secret: {name: {{ include "etcd-hook.tlsSecret" . }}, key: ca.crt}
      relabelings:
        - {targetLabel: job, replacement: etcd-hook}
{{- end }}
{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "etcd-hook.object" $object | nindent 2 }}
spec:
  namespaceSelector: {any: true}
  selector:
    matchLabels: {etcdhook.io/component: member}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {sourceLabels: [__meta_kubernetes_namespace], targetLabel: cluster_namespace}
        - {sourceLabels: [__meta_kubernetes_pod_label_etcdhook_io_cluster], targetLabel: etcd_cluster}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "etcd-hook.object" $object | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "etcd-hook.object" (dict "root" . "suffix" "-dashboard" "labels" (merge (dict "grafana_dashboard" "1") .Values.monitoring.labels)) | nindent 2 }}
data:
  etcd-hook.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
