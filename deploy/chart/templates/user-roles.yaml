{{- /* These extend Kubernetes' own view and edit roles. Status is left out: the hook trusts it. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-view
  {{- include "etcd-hook.metadata" (dict "root" . "labels" (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) | nindent 2 }}
rules:
  - apiGroups: [etcdhook.io]
    resources: [etcdclusters, etcdclusters/scale, etcdmembers, etcdsnapshots]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-edit
  {{- include "etcd-hook.metadata" (dict "root" . "labels" (dict "rbac.authorization.k8s.io/aggregate-to-edit" "true")) | nindent 2 }}
rules:
  - apiGroups: [etcdhook.io]
    resources: [etcdclusters, etcdclusters/scale, etcdmembers, etcdsnapshots]
    verbs: [create, update, patch, delete, deletecollection]
