{{/* Selectors use this alone, so that no label of the user's can change them. */}}
{{- define "etcd-hook.selector" -}}
etcdhook.io/hook: {{ .Release.Name }}
{{- end }}

{{/*
The labels and annotations of every object. Lowest first: defaults, common keys, the object's own.
Takes a dict of root, and optionally labels and annotations.
*/}}
{{- define "etcd-hook.metadata" -}}
{{- $root := .root -}}
{{- $defaults := dict "app.kubernetes.io/name" "etcd-hook" "app.kubernetes.io/instance" $root.Release.Name -}}
{{- $selector := include "etcd-hook.selector" $root | fromYaml -}}
labels:
  {{- mergeOverwrite $defaults $root.Values.commonLabels (.labels | default dict) $selector | toYaml | nindent 2 }}
{{- with mergeOverwrite (dict) $root.Values.commonAnnotations (.annotations | default dict) }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* The metadata of a namespaced object that is named like the release. */}}
{{- define "etcd-hook.object" -}}
name: {{ .root.Release.Name }}{{ .suffix }}
namespace: {{ .root.Release.Namespace }}
{{ include "etcd-hook.metadata" . }}
{{- end }}

{{- define "etcd-hook.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "etcd-hook.host" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "etcd-hook.tlsSecret" -}}
{{ .Values.credentials.tlsSecret | default (printf "%s-tls" .Release.Name) }}
{{- end }}

{{- define "etcd-hook.tokenSecret" -}}
{{ .Values.credentials.tokenSecret | default (printf "%s-token" .Release.Name) }}
{{- end }}

{{/*
Sets .Values.loaded to the data of both Secrets, once, so that every template sees the same.
What exists is kept; what is missing is made, unless the user names the Secret.
*/}}
{{- define "etcd-hook.loadCredentials" -}}
{{- if not (hasKey .Values "loaded") -}}
  {{- $tls := (lookup "v1" "Secret" .Release.Namespace (include "etcd-hook.tlsSecret" .)).data | default dict -}}
  {{- if not (or $tls .Values.credentials.tlsSecret) -}}
    {{- $host := include "etcd-hook.host" . -}}
    {{- $ca := genCAWithKey "etcd-hook" 3650 (genPrivateKey "ecdsa") -}}
    {{- $leaf := genSignedCertWithKey $host nil (list $host) 3650 $ca (genPrivateKey "ecdsa") -}}
    {{- $tls = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $leaf.Cert) "tls.key" (b64enc $leaf.Key) -}}
  {{- end -}}
  {{- $token := (lookup "v1" "Secret" .Release.Namespace (include "etcd-hook.tokenSecret" .)).data | default dict -}}
  {{- if not (or $token .Values.credentials.tokenSecret) -}}
    {{- $token = dict "token" (randAlphaNum 48 | b64enc) -}}
  {{- end -}}
  {{- $_ := set .Values "loaded" (dict "tls" $tls "token" $token) -}}
{{- end -}}
{{- end }}

{{/* Changes when the credentials do. The key goes in too, so the digest is no way to guess a weak token. */}}
{{- define "etcd-hook.credentialsDigest" -}}
{{- include "etcd-hook.loadCredentials" . -}}
{{ list .Values.credentials .Values.loaded | toJson | sha256sum | trunc 12 }}
{{- end }}

{{/* Is not empty if clusters may use cert-manager. */}}
{{- define "etcd-hook.certManager" -}}
{{- $enabled := toString .Values.certManager.enabled -}}
{{- if or (eq $enabled "true") (and (eq $enabled "auto") (.Capabilities.APIVersions.Has "cert-manager.io/v1")) }}true{{ end -}}
{{- end }}

{{/* How Metacontroller calls one path of the hook. Takes a dict of root and path. */}}
{{- define "etcd-hook.webhook" -}}
{{- $root := .root -}}
version: v2
webhook:
  {{- /* The fragment is never sent. It changes this spec, so that Metacontroller reads the Secrets again. */}}
  url: https://{{ include "etcd-hook.host" $root }}/{{ .path }}#{{ include "etcd-hook.credentialsDigest" $root }}
  timeout: 10s
  caBundle:
    secretRef: {namespace: {{ $root.Release.Namespace }}, name: {{ include "etcd-hook.tlsSecret" $root }}, key: ca.crt}
  authorization:
    type: Bearer
    secretRef: {namespace: {{ $root.Release.Namespace }}, name: {{ include "etcd-hook.tokenSecret" $root }}, key: token}
{{- end }}
