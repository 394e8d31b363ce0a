apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "etcd-hook.object" (dict "root" .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "etcd-hook.selector" . | nindent 6 }}
