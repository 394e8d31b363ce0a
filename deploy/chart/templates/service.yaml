apiVersion: v1
kind: Service
metadata:
  {{- include "etcd-hook.object" (dict "root" .) | nindent 2 }}
spec:
  selector:
    {{- include "etcd-hook.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
