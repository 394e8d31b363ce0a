apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "etcd-hook.object" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "etcd-hook.selector" . | nindent 6 }}
  template:
    metadata:
      {{- $annotations := merge (dict "etcdhook.io/credentials" (include "etcd-hook.credentialsDigest" .)) .Values.podAnnotations }}
      {{- include "etcd-hook.metadata" (dict "root" . "labels" .Values.podLabels "annotations" $annotations) | nindent 6 }}
    spec:
      # The hook has no Kubernetes client.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hook
          image: {{ include "etcd-hook.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:8443
            - --tls-cert-file=/etc/etcd-hook/tls/tls.crt
            - --tls-key-file=/etc/etcd-hook/tls/tls.key
            - --token-file=/etc/etcd-hook/token/token
            - --shutdown-delay=3s
            {{- if include "etcd-hook.certManager" . }}
            - --cert-manager
            {{- end }}
            - {{ printf "--image=%s" (include "etcd-hook.image" .) | quote }}
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/etcd-hook/tls, readOnly: true}
            - {name: token, mountPath: /etc/etcd-hook/token, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: {{ include "etcd-hook.tlsSecret" . }}}
        - name: token
          secret: {secretName: {{ include "etcd-hook.tokenSecret" . }}}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "etcd-hook.selector" . | nindent 20 }}
        {{- end }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
