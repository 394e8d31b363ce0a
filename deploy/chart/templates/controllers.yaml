{{- $children := list
  (list "etcdhook.io/v1alpha1" "etcdmembers") (list "etcdhook.io/v1alpha1" "etcdsnapshots")
  (list "v1" "pods") (list "v1" "persistentvolumeclaims") (list "v1" "services") (list "v1" "serviceaccounts") (list "v1" "secrets")
  (list "policy/v1" "poddisruptionbudgets") }}
{{- $certManager := toString .Values.certManager.enabled }}
{{- /* A controller does not start if one of its kinds is unknown to the API server. */}}
{{- if or (eq $certManager "true") (and (eq $certManager "auto") (.Capabilities.APIVersions.Has "cert-manager.io/v1")) }}
{{- $children = append $children (list "cert-manager.io/v1" "certificates") }}
{{- end }}
{{- range $parent, $kinds := dict "etcdclusters" $children "etcdsnapshots" (list (list "v1" "pods")) }}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: {{ $.Release.Name }}-{{ $parent }}
  {{- include "etcd-hook.metadata" (dict "root" $ "labels" $.Values.controllerLabels) | nindent 2 }}
spec:
  generateSelector: true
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
      version: v2
      webhook:
        {{- /* The fragment is never sent. It changes this spec, so that Metacontroller reads the Secrets again. */}}
        url: https://{{ include "etcd-hook.host" $ }}/{{ . }}#{{ include "etcd-hook.credentialsDigest" $ }}
        timeout: 10s
        caBundle:
          secretRef: {namespace: {{ $.Release.Namespace }}, name: {{ include "etcd-hook.tlsSecret" $ }}, key: ca.crt}
        authorization:
          type: Bearer
          secretRef: {namespace: {{ $.Release.Namespace }}, name: {{ include "etcd-hook.tokenSecret" $ }}, key: token}
    {{- end }}
{{- end }}
