{{- include "etcd-hook.loadCredentials" . }}
{{- if not .Values.credentials.tlsSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "etcd-hook.object" (dict "root" . "suffix" "-tls") | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- toYaml .Values.loaded.tls | nindent 2 }}
{{- end }}
{{- if not .Values.credentials.tokenSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "etcd-hook.object" (dict "root" . "suffix" "-token") | nindent 2 }}
data:
  {{- toYaml .Values.loaded.token | nindent 2 }}
{{- end }}
