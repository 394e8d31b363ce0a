{{- $children := list
  (list "etcdhook.io/v1alpha1" "etcdmembers") (list "etcdhook.io/v1alpha1" "etcdsnapshots")
  (list "v1" "pods") (list "v1" "persistentvolumeclaims") (list "v1" "services") (list "v1" "serviceaccounts") (list "v1" "secrets")
  (list "policy/v1" "poddisruptionbudgets") }}
{{- range $parent, $kinds := dict "etcdclusters" $children "etcdsnapshots" (list (list "v1" "pods")) }}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: {{ $.Release.Name }}-{{ $parent }}
  {{- include "etcd-hook.metadata" (dict "root" $ "labels" $.Values.controllerLabels) | nindent 2 }}
spec:
  generateSelector: true
  {{- /* After failed calls, Metacontroller would back off for up to 1,000 s. Finished snapshots are many, and are synced too. */}}
  resyncPeriodSeconds: {{ eq $parent "etcdclusters" | ternary 30 300 }}
  parentResource:
    apiVersion: etcdhook.io/v1alpha1
    resource: {{ $parent }}
    {{- /* For a cluster, the hook asks for the sync itself when it needs to see its status. */}}
    ignoreStatusChanges: {{ eq $parent "etcdclusters" }}
    {{- with $.Values.parentSelector }}
    labelSelector:
      {{- toYaml . | nindent 6 }}
    {{- end }}
  childResources:
    {{- /* Recreate would restart every member for a label. */}}
    {{- range $kinds }}
    - apiVersion: {{ first . }}
      resource: {{ last . }}
      updateStrategy: {method: InPlace}
    {{- end }}
  hooks:
    {{- range list "sync" "customize" }}
    {{ . }}:
      {{- include "etcd-hook.webhook" (dict "root" $ "path" .) | nindent 6 }}
    {{- end }}
{{- end }}
{{- if include "etcd-hook.certManager" . }}
---
{{- /* Apart from the clusters' controller, whose every sync would fail if one of its kinds left the API server. */}}
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: {{ .Release.Name }}-certificates
  {{- include "etcd-hook.metadata" (dict "root" . "labels" .Values.controllerLabels) | nindent 2 }}
spec:
  resyncPeriodSeconds: 300
  resources:
    - apiVersion: etcdhook.io/v1alpha1
      resource: etcdclusters
      ignoreStatusChanges: true
      {{- with .Values.parentSelector }}
      labelSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  attachments:
    - apiVersion: cert-manager.io/v1
      resource: certificates
      updateStrategy: {method: InPlace}
  hooks:
    sync:
      {{- include "etcd-hook.webhook" (dict "root" . "path" "decorate") | nindent 6 }}
{{- end }}
