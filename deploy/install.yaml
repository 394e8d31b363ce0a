---
# Source: etcd-hook/templates/budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: etcd-hook
  namespace: etcd-hook
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      etcdhook.io/hook: etcd-hook

---
# Source: etcd-hook/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdclusters.etcdhook.io
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: etcdhook.io
  names:
    kind: EtcdCluster
    listKind: EtcdClusterList
    plural: etcdclusters
    shortNames:
    - etcd
    singular: etcdcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyMembers
      name: Ready
      type: integer
    - jsonPath: .spec.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.leader
      name: Leader
      type: string
    - jsonPath: .status.conditions[?(@.type=="Available")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Activity
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].reason
      name: Problem
      type: string
    - jsonPath: .status.backup.lastSuccessTime
      name: Backup
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.endpoint
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: EtcdCluster is an etcd cluster. A spec with only a version gives
          three members with mutual TLS and retained volumes.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What the cluster should be.
            properties:
              additionalMetadata:
                description: Labels and annotations for the cluster's objects. Edits
                  reach them in place and restart nothing.
                properties:
                  annotations:
                    additionalProperties:
                      description: AnnotationValue is the value of an annotation.
                      maxLength: 65536
                      type: string
                    description: Annotations, with the same reserved keys. A value has
                      at most 64 KiB.
                    maxProperties: 512
                    type: object
                    x-kubernetes-validations:
                    - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                        k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                        || k == ''controller-uid'')[0]])'
                      rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                        || k == 'controller-uid'))
                    - messageExpression: '''the key %s is malformed: use at most 63
                        letters, digits, hyphens, underscores and dots, after an optional
                        DNS prefix and a slash''.format([self.filter(k, format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                      rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                  clientSecret:
                    description: For the Secret CLUSTER-client-tls alone. Its keys override
                      those of secrets.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  clientService:
                    description: For the Service CLUSTER-client, which applications
                      use.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  labels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                      type: string
                    description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                      and controller-uid, are reserved.
                    maxProperties: 512
                    type: object
                    x-kubernetes-validations:
                    - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                        k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                        || k == ''controller-uid'')[0]])'
                      rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                        || k == 'controller-uid'))
                    - messageExpression: '''the key %s is malformed: use at most 63
                        letters, digits, hyphens, underscores and dots, after an optional
                        DNS prefix and a slash''.format([self.filter(k, format.qualifiedName().validate(k).hasValue())[0]])'
                      rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                  members:
                    description: For the EtcdMembers.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  peerService:
                    description: For the headless Service that gives members their names.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  plainService:
                    description: For the Service CLUSTER-plain, which auth.plainTextClients
                      adds.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  podDisruptionBudget:
                    description: For the PodDisruptionBudget.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  pods:
                    description: For the members' Pods.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  secrets:
                    description: For Secrets, and for cert-manager's Certificates and
                      their Secrets.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  serviceAccount:
                    description: For the ServiceAccount, such as a workload identity
                      for snapshots.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  snapshots:
                    description: For scheduled EtcdSnapshots, and for snapshot, restore
                      and defragmentation Pods.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                  volumeClaims:
                    description: For the members' PersistentVolumeClaims.
                    properties:
                      annotations:
                        additionalProperties:
                          description: AnnotationValue is the value of an annotation.
                          maxLength: 65536
                          type: string
                        description: Annotations, with the same reserved keys. A value
                          has at most 64 KiB.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())
                      labels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                          type: string
                        description: Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/,
                          and controller-uid, are reserved.
                        maxProperties: 512
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '''the key %s is reserved for the operator''.format([self.filter(k,
                            k.startsWith(''etcdhook.io/'') || k.startsWith(''metacontroller.k8s.io/'')
                            || k == ''controller-uid'')[0]])'
                          rule: self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/')
                            || k == 'controller-uid'))
                        - messageExpression: '''the key %s is malformed: use at most
                            63 letters, digits, hyphens, underscores and dots, after
                            an optional DNS prefix and a slash''.format([self.filter(k,
                            format.qualifiedName().validate(k).hasValue())[0]])'
                          rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                    type: object
                type: object
              affinity:
                description: Passed to each member's Pod.
                properties:
                  nodeAffinity:
                    description: Describes node affinity scheduling rules for the pod.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          The scheduler will prefer to schedule pods to nodes that satisfy
                          the affinity expressions specified by this field, but it may choose
                          a node that violates one or more of the expressions. The node that is
                          most preferred is the one with the greatest sum of weights, i.e.
                          for each node that meets all of the scheduling requirements (resource
                          request, requiredDuringScheduling affinity expressions, etc.),
                          compute a sum by iterating through the elements of this field and adding
                          "weight" to the sum if the node matches the corresponding matchExpressions; the
                          node(s) with the highest sum are the most preferred.
                        items:
                          description: |-
                            An empty preferred scheduling term matches all objects with implicit weight 0
                            (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                          properties:
                            preference:
                              description: A node selector term, associated with the
                                corresponding weight.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              description: Weight associated with matching the corresponding
                                nodeSelectorTerm, in the range 1-100.
                              format: int32
                              type: integer
                          required:
                          - preference
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          If the affinity requirements specified by this field are not met at
                          scheduling time, the pod will not be scheduled onto the node.
                          If the affinity requirements specified by this field cease to be met
                          at some point during pod execution (e.g. due to an update), the system
                          may or may not try to eventually evict the pod from its node.
                        properties:
                          nodeSelectorTerms:
                            description: Required. A list of node selector terms. The
                              terms are ORed.
                            items:
                              description: |-
                                A null or empty node selector term matches no objects. The requirements of
                                them are ANDed.
                                The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                    type: object
                  podAffinity:
                    description: Describes pod affinity scheduling rules (e.g. co-locate
                      this pod in the same node, zone, etc. as some other pod(s)).
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          The scheduler will prefer to schedule pods to nodes that satisfy
                          the affinity expressions specified by this field, but it may choose
                          a node that violates one or more of the expressions. The node that is
                          most preferred is the one with the greatest sum of weights, i.e.
                          for each node that meets all of the scheduling requirements (resource
                          request, requiredDuringScheduling affinity expressions, etc.),
                          compute a sum by iterating through the elements of this field and adding
                          "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                          node(s) with the highest sum are the most preferred.
                        items:
                          description: The weights of all of the matched WeightedPodAffinityTerm
                            fields are added per-node to find the most preferred node(s)
                          properties:
                            podAffinityTerm:
                              description: Required. A pod affinity term, associated
                                with the corresponding weight.
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the
                                              selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the
                                              selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            weight:
                              description: |-
                                weight associated with matching the corresponding podAffinityTerm,
                                in the range 1-100.
                              format: int32
                              type: integer
                          required:
                          - podAffinityTerm
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          If the affinity requirements specified by this field are not met at
                          scheduling time, the pod will not be scheduled onto the node.
                          If the affinity requirements specified by this field cease to be met
                          at some point during pod execution (e.g. due to a pod label update), the
                          system may or may not try to eventually evict the pod from its node.
                          When there are multiple elements, the lists of nodes corresponding to each
                          podAffinityTerm are intersected, i.e. all terms must be satisfied.
                        items:
                          description: |-
                            Defines a set of pods (namely those matching the labelSelector
                            relative to the given namespace(s)) that this pod should be
                            co-located (affinity) or not co-located (anti-affinity) with,
                            where co-located is defined as running on a node whose value of
                            the label with key <topologyKey> matches that of any node on which
                            a pod of the set of pods is running
                          properties:
                            labelSelector:
                              description: |-
                                A label query over a set of resources, in this case pods.
                                If it's null, this PodAffinityTerm matches with no Pods.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label selector
                                    requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              description: |-
                                MatchLabelKeys is a set of pod label keys to select which pods will
                                be taken into consideration. The keys are used to lookup values from the
                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                to select the group of existing pods which pods will be taken into consideration
                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                pod labels will be ignored. The default value is empty.
                                The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                Also, matchLabelKeys cannot be set when labelSelector isn't set.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            mismatchLabelKeys:
                              description: |-
                                MismatchLabelKeys is a set of pod label keys to select which pods will
                                be taken into consideration. The keys are used to lookup values from the
                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                to select the group of existing pods which pods will be taken into consideration
                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                pod labels will be ignored. The default value is empty.
                                The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              description: |-
                                A label query over the set of namespaces that the term applies to.
                                The term is applied to the union of the namespaces selected by this field
                                and the ones listed in the namespaces field.
                                null selector and null or empty namespaces list means "this pod's namespace".
                                An empty selector ({}) matches all namespaces.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label selector
                                    requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            namespaces:
                              description: |-
                                namespaces specifies a static list of namespace names that the term applies to.
                                The term is applied to the union of the namespaces listed in this field
                                and the ones selected by namespaceSelector.
                                null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            topologyKey:
                              description: |-
                                This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                whose value of the label with key topologyKey matches that of any node on which any of the
                                selected pods is running.
                                Empty topologyKey is not allowed.
                              type: string
                          required:
                          - topologyKey
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  podAntiAffinity:
                    description: Describes pod anti-affinity scheduling rules (e.g.
                      avoid putting this pod in the same node, zone, etc. as some other
                      pod(s)).
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          The scheduler will prefer to schedule pods to nodes that satisfy
                          the anti-affinity expressions specified by this field, but it may choose
                          a node that violates one or more of the expressions. The node that is
                          most preferred is the one with the greatest sum of weights, i.e.
                          for each node that meets all of the scheduling requirements (resource
                          request, requiredDuringScheduling anti-affinity expressions, etc.),
                          compute a sum by iterating through the elements of this field and subtracting
                          "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                          node(s) with the highest sum are the most preferred.
                        items:
                          description: The weights of all of the matched WeightedPodAffinityTerm
                            fields are added per-node to find the most preferred node(s)
                          properties:
                            podAffinityTerm:
                              description: Required. A pod affinity term, associated
                                with the corresponding weight.
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the
                                              selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the
                                              selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            weight:
                              description: |-
                                weight associated with matching the corresponding podAffinityTerm,
                                in the range 1-100.
                              format: int32
                              type: integer
                          required:
                          - podAffinityTerm
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          If the anti-affinity requirements specified by this field are not met at
                          scheduling time, the pod will not be scheduled onto the node.
                          If the anti-affinity requirements specified by this field cease to be met
                          at some point during pod execution (e.g. due to a pod label update), the
                          system may or may not try to eventually evict the pod from its node.
                          When there are multiple elements, the lists of nodes corresponding to each
                          podAffinityTerm are intersected, i.e. all terms must be satisfied.
                        items:
                          description: |-
                            Defines a set of pods (namely those matching the labelSelector
                            relative to the given namespace(s)) that this pod should be
                            co-located (affinity) or not co-located (anti-affinity) with,
                            where co-located is defined as running on a node whose value of
                            the label with key <topologyKey> matches that of any node on which
                            a pod of the set of pods is running
                          properties:
                            labelSelector:
                              description: |-
                                A label query over a set of resources, in this case pods.
                                If it's null, this PodAffinityTerm matches with no Pods.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label selector
                                    requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              description: |-
                                MatchLabelKeys is a set of pod label keys to select which pods will
                                be taken into consideration. The keys are used to lookup values from the
                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                to select the group of existing pods which pods will be taken into consideration
                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                pod labels will be ignored. The default value is empty.
                                The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                Also, matchLabelKeys cannot be set when labelSelector isn't set.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            mismatchLabelKeys:
                              description: |-
                                MismatchLabelKeys is a set of pod label keys to select which pods will
                                be taken into consideration. The keys are used to lookup values from the
                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                to select the group of existing pods which pods will be taken into consideration
                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                pod labels will be ignored. The default value is empty.
                                The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              description: |-
                                A label query over the set of namespaces that the term applies to.
                                The term is applied to the union of the namespaces selected by this field
                                and the ones listed in the namespaces field.
                                null selector and null or empty namespaces list means "this pod's namespace".
                                An empty selector ({}) matches all namespaces.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label selector
                                    requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            namespaces:
                              description: |-
                                namespaces specifies a static list of namespace names that the term applies to.
                                The term is applied to the union of the namespaces listed in this field
                                and the ones selected by namespaceSelector.
                                null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            topologyKey:
                              description: |-
                                This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                whose value of the label with key topologyKey matches that of any node on which any of the
                                selected pods is running.
                                Empty topologyKey is not allowed.
                              type: string
                          required:
                          - topologyKey
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                type: object
              auth:
                description: etcd's own users and roles.
                properties:
                  enabled:
                    description: |-
                      Require a user for every request.
                      Turning it on restarts the members, one at a time, so that they share login tokens.
                    type: boolean
                  plainTextClients:
                    description: |-
                      Adds the Service CLUSTER-plain, for clients that have a password and no certificate.
                      Their passwords and data cross the network unencrypted. Changing this restarts the members, one at a time.
                    type: boolean
                  rootCredentialsSecretRef:
                    description: |-
                      A Secret whose key password is root's password. Changing it changes the password in etcd.
                      Without it, root logs in only with its certificate.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  users:
                    description: The users that the hook keeps in etcd. Each gets the
                      Secret CLUSTER-user-NAME. Edits restart nothing.
                    items:
                      description: User is an application's account in etcd.
                      properties:
                        access:
                          description: The keys that the user may reach.
                          items:
                            description: Access opens one key, or all keys with a prefix.
                            properties:
                              key:
                                description: One key.
                                maxLength: 512
                                minLength: 1
                                type: string
                              mode:
                                description: Read, Write or ReadWrite.
                                enum:
                                - Read
                                - Write
                                - ReadWrite
                                type: string
                              prefix:
                                description: All keys that begin with this text, so
                                  /app also opens /apple. The empty prefix opens every
                                  key.
                                maxLength: 512
                                type: string
                            required:
                            - mode
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of key and prefix
                              rule: has(self.key) != has(self.prefix)
                          maxItems: 32
                          type: array
                        login:
                          description: |-
                            How the user logs in: Certificate or Password. Unset means Certificate.
                            etcd's JSON gateway takes only a password.
                          enum:
                          - Certificate
                          - Password
                          type: string
                        name:
                          description: 'The name in etcd: lower-case letters, digits,
                            hyphens and dots, since it is part of the Secret''s name.'
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                          x-kubernetes-validations:
                          - message: 'root is the hook''s own user: choose another name'
                            rule: self != 'root'
                        passwordSecretRef:
                          description: A Secret whose key password is the user's password.
                            Without it, the hook makes one up.
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        secretMetadata:
                          description: Labels and annotations for this user's Secret
                            alone. They override those of additionalMetadata.secrets.
                          properties:
                            annotations:
                              additionalProperties:
                                description: AnnotationValue is the value of an annotation.
                                maxLength: 65536
                                type: string
                              description: Annotations.
                              maxProperties: 32
                              type: object
                            labels:
                              additionalProperties:
                                description: LabelValue is the value of a label.
                                maxLength: 63
                                pattern: ^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$
                                type: string
                              description: Labels.
                              maxProperties: 32
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: 'passwordSecretRef needs login: Password'
                        rule: '!has(self.passwordSecretRef) || (has(self.login) && self.login
                          == ''Password'')'
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
                x-kubernetes-validations:
                - message: 'users needs enabled: without auth, every user could reach
                    every key'
                  rule: (has(self.enabled) && self.enabled) || !has(self.users) || size(self.users)
                    == 0
                - message: 'plainTextClients needs enabled: a password is all that protects
                    that port'
                  rule: (has(self.enabled) && self.enabled) || !(has(self.plainTextClients)
                    && self.plainTextClients)
              backup:
                description: Snapshots on a schedule.
                properties:
                  compression:
                    description: Zstd compresses snapshots. Unset leaves them plain.
                      An archive's segments are always compressed.
                    enum:
                    - Zstd
                    type: string
                  continuous:
                    description: Archives every write, so that any moment can be restored.
                      {} turns it on.
                    properties:
                      flushInterval:
                        description: How soon a write is in the archive, from 1s to
                          10m. Unset means 5s.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 10m, such as 5s
                          rule: self.matches('^([0-9]{1,6}(ms|[ms])){1,2}$') && duration(self)
                            >= duration('1s') && duration(self) <= duration('10m')
                    type: object
                  destination:
                    description: Files go to NAMESPACE/CLUSTER/ below the key or subPath
                      given here.
                    properties:
                      azure:
                        description: A container on Azure Blob Storage.
                        properties:
                          container:
                            description: The container, which must exist.
                            maxLength: 63
                            minLength: 3
                            type: string
                          credentialsSecretRef:
                            description: |-
                              A Secret with AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY.
                              Unset means the workload identity of the cluster's ServiceAccount.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: The storage account's URL, such as https://ACCOUNT.blob.core.windows.net.
                            maxLength: 255
                            type: string
                            x-kubernetes-validations:
                            - message: must be the storage account's URL, with no container
                                or credentials
                              rule: self.matches('^https?://[^/@?# ]+(/[a-z0-9]*/?)?$')
                          key:
                            description: A prefix when saving. When restoring, the snapshot's
                              name, or its folder.
                            maxLength: 512
                            type: string
                            x-kubernetes-validations:
                            - message: must not contain ..
                              rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                        required:
                        - container
                        - endpoint
                        type: object
                      gcs:
                        description: A bucket on Google Cloud Storage.
                        properties:
                          bucket:
                            description: The bucket, which must exist.
                            maxLength: 222
                            minLength: 3
                            type: string
                          credentialsSecretRef:
                            description: |-
                              A Secret whose key credentials.json has the key of a Google service account.
                              Unset means the workload identity of the cluster's ServiceAccount.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: The server's URL. Unset means https://storage.googleapis.com.
                            maxLength: 255
                            type: string
                            x-kubernetes-validations:
                            - message: must be http:// or https:// and a host, with
                                no path or credentials
                              rule: self.matches('^https?://[^/@?# ]+/?$')
                          key:
                            description: A prefix when saving. When restoring, the snapshot's
                              name, or its folder.
                            maxLength: 512
                            type: string
                            x-kubernetes-validations:
                            - message: must not contain ..
                              rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                        required:
                        - bucket
                        type: object
                      pvc:
                        description: A PersistentVolumeClaim in this namespace.
                        properties:
                          claimName:
                            description: The PersistentVolumeClaim.
                            maxLength: 253
                            minLength: 1
                            type: string
                          subPath:
                            description: A folder when saving. When restoring, the snapshot's
                              path, or with latest its folder.
                            maxLength: 512
                            type: string
                            x-kubernetes-validations:
                            - message: must not contain ..
                              rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                        required:
                        - claimName
                        type: object
                      s3:
                        description: A bucket on S3 or a compatible server.
                        properties:
                          bucket:
                            description: The bucket, which must exist.
                            maxLength: 63
                            minLength: 3
                            type: string
                          credentialsSecretRef:
                            description: |-
                              A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and ca.crt.
                              Unset means the workload identity of the cluster's ServiceAccount.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: The server's URL, such as https://s3.eu-west-1.amazonaws.com.
                            maxLength: 255
                            type: string
                            x-kubernetes-validations:
                            - message: must be http:// or https:// and a host, with
                                no path or credentials
                              rule: self.matches('^https?://[^/@?# ]+/?$')
                          forcePathStyle:
                            description: Put the bucket into the URL's path and not
                              into the host name.
                            type: boolean
                          key:
                            description: A prefix when saving. When restoring, the snapshot's
                              key, or with latest its folder.
                            maxLength: 512
                            type: string
                            x-kubernetes-validations:
                            - message: must not contain ..
                              rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                          region:
                            description: The bucket's region. Unset, the server is asked.
                            maxLength: 63
                            type: string
                        required:
                        - bucket
                        - endpoint
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of s3, gcs, azure and pvc
                      rule: '[has(self.s3), has(self.pvc), has(self.gcs), has(self.azure)].filter(x,
                        x).size() == 1'
                  encryption:
                    description: Encrypts the files. Keep a copy of the key elsewhere,
                      since nothing can be restored without it.
                    properties:
                      secretRef:
                        description: |-
                          A Secret whose key identity has what age-keygen writes.
                          Of several identities, the first encrypts and all decrypt.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - secretRef
                    type: object
                  keep:
                    default: 24
                    description: |-
                      How many of this cluster's scheduled snapshots stay. Older ones go once a newer one is verified.
                      The archive reaches back as many periods of the schedule, or without one as many hours.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  schedule:
                    description: A five-field cron expression in UTC, or @hourly, @daily,
                      @weekly or @monthly.
                    maxLength: 128
                    type: string
                    x-kubernetes-validations:
                    - message: must be five cron fields, such as "0 * * * *", or @hourly,
                        @daily, @weekly or @monthly
                      rule: self.matches('^ *(@(hourly|daily|weekly|monthly)|([-0-9A-Za-z*?,/]+
                        +){4}[-0-9A-Za-z*?,/]+) *$')
                required:
                - destination
                type: object
                x-kubernetes-validations:
                - message: set schedule, continuous, or both
                  rule: has(self.schedule) || has(self.continuous)
              bootstrap:
                description: Where the first data comes from. It is used once, when
                  the cluster is founded.
                properties:
                  restore:
                    description: Start from a backup.
                    properties:
                      clusterID:
                        description: |-
                          Whose backups to restore, where several clusters have written to the folder. It is the metadata.uid
                          of the EtcdCluster that wrote them, which is in each file's name.
                          Without it, such a restore stops and lists them.
                        maxLength: 64
                        type: string
                      encryption:
                        description: The key of encrypted backups.
                        properties:
                          secretRef:
                            description: |-
                              A Secret whose key identity has what age-keygen writes.
                              Of several identities, the first encrypts and all decrypt.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - secretRef
                        type: object
                      latest:
                        description: Restore the folder's last archived write, or its
                          newest scheduled snapshot if that is newer.
                        type: boolean
                      optional:
                        description: Start with no data if the folder can be read and
                          is empty, so that one manifest serves the first install too.
                        type: boolean
                      source:
                        description: |-
                          The snapshot file. With latest, toTime or toRevision, the folder that a cluster's backups went to, such as
                          PREFIX/NAMESPACE/CLUSTER.
                        properties:
                          azure:
                            description: A container on Azure Blob Storage.
                            properties:
                              container:
                                description: The container, which must exist.
                                maxLength: 63
                                minLength: 3
                                type: string
                              credentialsSecretRef:
                                description: |-
                                  A Secret with AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY.
                                  Unset means the workload identity of the cluster's ServiceAccount.
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: The storage account's URL, such as https://ACCOUNT.blob.core.windows.net.
                                maxLength: 255
                                type: string
                                x-kubernetes-validations:
                                - message: must be the storage account's URL, with no
                                    container or credentials
                                  rule: self.matches('^https?://[^/@?# ]+(/[a-z0-9]*/?)?$')
                              key:
                                description: A prefix when saving. When restoring, the
                                  snapshot's name, or its folder.
                                maxLength: 512
                                type: string
                                x-kubernetes-validations:
                                - message: must not contain ..
                                  rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                            required:
                            - container
                            - endpoint
                            type: object
                          gcs:
                            description: A bucket on Google Cloud Storage.
                            properties:
                              bucket:
                                description: The bucket, which must exist.
                                maxLength: 222
                                minLength: 3
                                type: string
                              credentialsSecretRef:
                                description: |-
                                  A Secret whose key credentials.json has the key of a Google service account.
                                  Unset means the workload identity of the cluster's ServiceAccount.
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: The server's URL. Unset means https://storage.googleapis.com.
                                maxLength: 255
                                type: string
                                x-kubernetes-validations:
                                - message: must be http:// or https:// and a host, with
                                    no path or credentials
                                  rule: self.matches('^https?://[^/@?# ]+/?$')
                              key:
                                description: A prefix when saving. When restoring, the
                                  snapshot's name, or its folder.
                                maxLength: 512
                                type: string
                                x-kubernetes-validations:
                                - message: must not contain ..
                                  rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                            required:
                            - bucket
                            type: object
                          pvc:
                            description: A PersistentVolumeClaim in this namespace.
                            properties:
                              claimName:
                                description: The PersistentVolumeClaim.
                                maxLength: 253
                                minLength: 1
                                type: string
                              subPath:
                                description: A folder when saving. When restoring, the
                                  snapshot's path, or with latest its folder.
                                maxLength: 512
                                type: string
                                x-kubernetes-validations:
                                - message: must not contain ..
                                  rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                            required:
                            - claimName
                            type: object
                          s3:
                            description: A bucket on S3 or a compatible server.
                            properties:
                              bucket:
                                description: The bucket, which must exist.
                                maxLength: 63
                                minLength: 3
                                type: string
                              credentialsSecretRef:
                                description: |-
                                  A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and ca.crt.
                                  Unset means the workload identity of the cluster's ServiceAccount.
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: The server's URL, such as https://s3.eu-west-1.amazonaws.com.
                                maxLength: 255
                                type: string
                                x-kubernetes-validations:
                                - message: must be http:// or https:// and a host, with
                                    no path or credentials
                                  rule: self.matches('^https?://[^/@?# ]+/?$')
                              forcePathStyle:
                                description: Put the bucket into the URL's path and
                                  not into the host name.
                                type: boolean
                              key:
                                description: A prefix when saving. When restoring, the
                                  snapshot's key, or with latest its folder.
                                maxLength: 512
                                type: string
                                x-kubernetes-validations:
                                - message: must not contain ..
                                  rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                              region:
                                description: The bucket's region. Unset, the server
                                  is asked.
                                maxLength: 63
                                type: string
                            required:
                            - bucket
                            - endpoint
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of s3, gcs, azure and pvc
                          rule: '[has(self.s3), has(self.pvc), has(self.gcs), has(self.azure)].filter(x,
                            x).size() == 1'
                      toRevision:
                        description: Restore the data as it was at this revision. It
                          needs an archive.
                        format: int64
                        minimum: 1
                        type: integer
                      toTime:
                        description: Restore the data as it was at this time, such as
                          2027-01-02T10:06:30Z. It needs an archive.
                        format: date-time
                        maxLength: 40
                        type: string
                    required:
                    - source
                    type: object
                    x-kubernetes-validations:
                    - message: 'source needs s3.key or pvc.subPath, or the key of gcs
                        or azure: the snapshot, or with latest, toTime or toRevision
                        its folder'
                      rule: (has(self.source.s3) && has(self.source.s3.key)) || (has(self.source.pvc)
                        && has(self.source.pvc.subPath)) || (has(self.source.gcs) &&
                        has(self.source.gcs.key)) || (has(self.source.azure) && has(self.source.azure.key))
                    - message: 'clusterID chooses among the snapshots of a folder: set
                        latest to true, or remove clusterID'
                      rule: '!has(self.clusterID) || (has(self.latest) && self.latest)
                        || has(self.toTime) || has(self.toRevision)'
                    - message: set only one of latest, toTime and toRevision
                      rule: '[has(self.latest) && self.latest, has(self.toTime), has(self.toRevision)].filter(x,
                        x).size() <= 1'
                    - message: optional cannot be combined with clusterID, which would
                        restore that cluster again after later ones have written
                      rule: '!(has(self.optional) && self.optional && has(self.clusterID))'
                    - message: 'optional needs latest: a file, a time or a revision
                        that is missing is a mistake'
                      rule: '!(has(self.optional) && self.optional) || (has(self.latest)
                        && self.latest)'
                required:
                - restore
                type: object
              clientService:
                description: How clients reach the cluster, also from outside Kubernetes.
                properties:
                  advertise:
                    description: |-
                      The URL that every member gives to clients that discover members, such as https://etcd.example.com:2379.
                      Its host goes into the certificate. Changing it restarts the members, one at a time.
                    maxLength: 267
                    type: string
                    x-kubernetes-validations:
                    - message: must be https://HOST:PORT, with nothing after the port
                      rule: self.matches('^https://([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*|[[][0-9A-Fa-f:.]+[]]):[1-9][0-9]{0,4}$')
                        && isURL(self) && int(url(self).getPort()) < 65536
                  loadBalancerClass:
                    description: Passed to the Service.
                    maxLength: 317
                    type: string
                    x-kubernetes-validations:
                    - message: must be a name such as example.com/internal
                      rule: '!format.qualifiedName().validate(self).hasValue()'
                  loadBalancerSourceRanges:
                    description: Passed to the Service.
                    items:
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a range such as 192.0.2.0/24
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                  nodePort:
                    description: The port on every node. Unset means that Kubernetes
                      picks one.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  trafficDistribution:
                    description: 'Passed to the Service: PreferClose, PreferSameZone
                      or PreferSameNode.'
                    enum:
                    - PreferClose
                    - PreferSameZone
                    - PreferSameNode
                    type: string
                  type:
                    description: ClusterIP, NodePort or LoadBalancer. Unset means ClusterIP.
                      A load balancer's address goes into the certificate.
                    enum:
                    - ClusterIP
                    - NodePort
                    - LoadBalancer
                    type: string
                type: object
                x-kubernetes-validations:
                - message: nodePort needs type NodePort or LoadBalancer
                  rule: '!has(self.nodePort) || (has(self.type) && self.type != ''ClusterIP'')'
                - message: loadBalancerClass and loadBalancerSourceRanges need type
                    LoadBalancer
                  rule: '!(has(self.loadBalancerClass) || has(self.loadBalancerSourceRanges))
                    || (has(self.type) && self.type == ''LoadBalancer'')'
                - message: 'loadBalancerClass cannot change on a LoadBalancer: go through
                    type ClusterIP'
                  rule: '!(has(self.type) && self.type == ''LoadBalancer'' && has(oldSelf.type)
                    && oldSelf.type == ''LoadBalancer'') || (has(self.loadBalancerClass)
                    ? has(oldSelf.loadBalancerClass) && self.loadBalancerClass == oldSelf.loadBalancerClass
                    : !has(oldSelf.loadBalancerClass))'
              clusterDomain:
                default: cluster.local
                description: The DNS domain of the Kubernetes cluster. It cannot change
                  later.
                maxLength: 80
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              containerSecurityContext:
                description: 'Set fields override the default: a read-only root, no
                  capabilities and no privilege escalation.'
                properties:
                  allowPrivilegeEscalation:
                    description: |-
                      AllowPrivilegeEscalation controls whether a process can gain more
                      privileges than its parent process. This bool directly controls if
                      the no_new_privs flag will be set on the container process.
                      AllowPrivilegeEscalation is true always when the container is:
                      1) run as Privileged
                      2) has CAP_SYS_ADMIN
                      Note that this field cannot be set when spec.os.name is windows.
                    type: boolean
                  appArmorProfile:
                    description: |-
                      appArmorProfile is the AppArmor options to use by this container. If set, this profile
                      overrides the pod's appArmorProfile.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile loaded on the node that should be used.
                          The profile must be preconfigured on the node to work.
                          Must match the loaded name of the profile.
                          Must be set if and only if type is "Localhost".
                        type: string
                      type:
                        description: |-
                          type indicates which kind of AppArmor profile will be applied.
                          Valid options are:
                            Localhost - a profile pre-loaded on the node.
                            RuntimeDefault - the container runtime's default profile.
                            Unconfined - no AppArmor enforcement.
                        type: string
                    required:
                    - type
                    type: object
                  capabilities:
                    description: |-
                      The capabilities to add/drop when running containers.
                      Defaults to the default set of capabilities granted by the container runtime.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      add:
                        description: Added capabilities
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      drop:
                        description: Removed capabilities
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  privileged:
                    description: |-
                      Run container in privileged mode.
                      Processes in privileged containers are essentially equivalent to root on the host.
                      Defaults to false.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: boolean
                  procMount:
                    description: |-
                      procMount denotes the type of proc mount to use for the containers.
                      The default value is Default which uses the container runtime defaults for
                      readonly paths and masked paths.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  readOnlyRootFilesystem:
                    description: |-
                      Whether this container has a read-only root filesystem.
                      Default is false.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: boolean
                  runAsGroup:
                    description: |-
                      The GID to run the entrypoint of the container process.
                      Uses runtime default if unset.
                      May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  runAsNonRoot:
                    description: |-
                      Indicates that the container must run as a non-root user.
                      If true, the Kubelet will validate the image at runtime to ensure that it
                      does not run as UID 0 (root) and fail to start the container if it does.
                      If unset or false, no such validation will be performed.
                      May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                    type: boolean
                  runAsUser:
                    description: |-
                      The UID to run the entrypoint of the container process.
                      Defaults to user specified in image metadata if unspecified.
                      May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  seLinuxOptions:
                    description: |-
                      The SELinux context to be applied to the container.
                      If unspecified, the container runtime will allocate a random SELinux context for each
                      container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      level:
                        description: Level is SELinux level label that applies to the
                          container.
                        type: string
                      role:
                        description: Role is a SELinux role label that applies to the
                          container.
                        type: string
                      type:
                        description: Type is a SELinux type label that applies to the
                          container.
                        type: string
                      user:
                        description: User is a SELinux user label that applies to the
                          container.
                        type: string
                    type: object
                  seccompProfile:
                    description: |-
                      The seccomp options to use by this container. If seccomp options are
                      provided at both the pod & container level, the container options
                      override the pod options.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile defined in a file on the node should be used.
                          The profile must be preconfigured on the node to work.
                          Must be a descending path, relative to the kubelet's configured seccomp profile location.
                          Must be set if type is "Localhost". Must NOT be set for any other type.
                        type: string
                      type:
                        description: |-
                          type indicates which kind of seccomp profile will be applied.
                          Valid options are:
  
                          Localhost - a profile defined in a file on the node should be used.
                          RuntimeDefault - the container runtime default profile should be used.
                          Unconfined - no profile should be applied.
                        type: string
                    required:
                    - type
                    type: object
                  windowsOptions:
                    description: |-
                      The Windows specific settings applied to all containers.
                      If unspecified, the options from the PodSecurityContext will be used.
                      If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is linux.
                    properties:
                      gmsaCredentialSpec:
                        description: |-
                          GMSACredentialSpec is where the GMSA admission webhook
                          (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                          GMSA credential spec named by the GMSACredentialSpecName field.
                        type: string
                      gmsaCredentialSpecName:
                        description: GMSACredentialSpecName is the name of the GMSA
                          credential spec to use.
                        type: string
                      hostProcess:
                        description: |-
                          HostProcess determines if a container should be run as a 'Host Process' container.
                          All of a Pod's containers must have the same effective HostProcess value
                          (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                          In addition, if HostProcess is true then HostNetwork must also be set to true.
                        type: boolean
                      runAsUserName:
                        description: |-
                          The UserName in Windows to run the entrypoint of the container process.
                          Defaults to the user specified in image metadata if unspecified.
                          May also be set in PodSecurityContext. If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                        type: string
                    type: object
                type: object
              disruptionBudget:
                description: |-
                  With Quorum, a PodDisruptionBudget lets evictions take one voter at a time, and never the quorum.
                  None makes no budget, so that a drain can also stop a cluster of one or two. Unset means Quorum.
                enum:
                - Quorum
                - None
                type: string
              image:
                description: |-
                  etcd's image with any tag or digest, in place of imageRepository. It must run spec.version, so change them
                  together, and have etcd and etcdutl in /usr/local/bin.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: must be an image with a tag or a digest, such as registry.example.com/etcd:3.6.17-0
                  rule: self.matches('^[a-zA-Z0-9][-a-zA-Z0-9._]*((:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)+)?(:[a-zA-Z0-9_][-a-zA-Z0-9._]*|(:[a-zA-Z0-9_][-a-zA-Z0-9._]*)?@sha(256|512):[0-9a-f]{64,128})$')
              imagePullSecrets:
                description: Secrets for pulling images, for members and for snapshot,
                  restore and maintenance Pods.
                items:
                  description: |-
                    LocalObjectReference contains enough information to let you locate the
                    referenced object inside the same namespace.
                  properties:
                    name:
                      default: ""
                      description: |-
                        Name of the referent.
                        This field is effectively required, but due to backwards compatibility is
                        allowed to be empty. Instances of this type with an empty value here are
                        almost certainly wrong.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              imageRepository:
                description: The etcd image without its tag. Unset means gcr.io/etcd-development/etcd.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: 'must be an image name with no tag or digest: the tag comes
                    from spec.version'
                  rule: self.matches('^[a-zA-Z0-9][-a-zA-Z0-9._]*((:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)+)?$')
              nodeSelector:
                additionalProperties:
                  type: string
                description: Passed to every Pod.
                type: object
              options:
                description: etcd's settings.
                properties:
                  autoCompactionMode:
                    description: 'How history is dropped: periodic or revision. Unset
                      means periodic.'
                    enum:
                    - periodic
                    - revision
                    type: string
                  autoCompactionRetention:
                    description: |-
                      How much history stays: a duration for periodic, a count for revision. Unset means 1h.
                      When the quota is nearly full, the oldest history goes sooner. "0" keeps all history, even then.
                    maxLength: 24
                    pattern: ^([0-9]{1,9}|([0-9]{1,5}[hms]){1,3})$
                    type: string
                  cipherSuites:
                    description: The cipher suites for TLS 1.2, by Go's names. HTTP/2
                      needs one that ends in AES_128_GCM_SHA256.
                    items:
                      maxLength: 64
                      pattern: ^TLS_[A-Z0-9_]+$
                      type: string
                    maxItems: 32
                    type: array
                  electionTimeout:
                    description: Milliseconds without a heartbeat before an election.
                    format: int64
                    maximum: 50000
                    minimum: 5
                    type: integer
                  extraArgs:
                    additionalProperties:
                      description: FlagValue is the value of one of etcd's flags.
                      maxLength: 4096
                      pattern: ^[^\x00]*$
                      type: string
                    description: |-
                      More flags for etcd, by their names without the leading hyphens.
                      A flag that the hook sets or relies on is refused.
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - messageExpression: '''%s is no name of a flag: write it like grpc-keepalive-timeout,
                        without leading hyphens''.format([self.filter(k, !k.matches(''^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$''))[0]])'
                      rule: self.all(k, k.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'))
                    - messageExpression: '''the flag %s belongs to the hook: leave it
                        out, or use the field of the spec that sets it''.format([self.filter(k,
                        k.matches(''^(name|data-dir|wal-dir|config-file|version|help|h|listen-.*|advertise-client-urls|initial-advertise-peer-urls|initial-cluster.*|force-new-cluster|discovery.*|proxy.*|strict-reconfig-check|max-learners|max-wals|auto-tls|cert-file|key-file|trusted-ca-file|client-cert-.*|client-key-file|(experimental-)?peer-(skip|cert|key|client|trusted|auto)-.*|auth-token|logger|log-outputs|enable-log-rotation|unsafe-no-fsync|experimental-compact-hash-check-enabled|quota-backend-bytes|auto-compaction-.*|snapshot-count|max-request-bytes|max-txn-ops|heartbeat-interval|election-timeout|log-level|(experimental-)?watch-progress-notify-interval|tls-min-version|cipher-suites)$''))[0]])'
                      rule: '!self.exists(k, k.matches(''^(name|data-dir|wal-dir|config-file|version|help|h|listen-.*|advertise-client-urls|initial-advertise-peer-urls|initial-cluster.*|force-new-cluster|discovery.*|proxy.*|strict-reconfig-check|max-learners|max-wals|auto-tls|cert-file|key-file|trusted-ca-file|client-cert-.*|client-key-file|(experimental-)?peer-(skip|cert|key|client|trusted|auto)-.*|auth-token|logger|log-outputs|enable-log-rotation|unsafe-no-fsync|experimental-compact-hash-check-enabled|quota-backend-bytes|auto-compaction-.*|snapshot-count|max-request-bytes|max-txn-ops|heartbeat-interval|election-timeout|log-level|(experimental-)?watch-progress-notify-interval|tls-min-version|cipher-suites)$''))'
                  heartbeatInterval:
                    description: Milliseconds between the leader's heartbeats.
                    format: int64
                    maximum: 10000
                    minimum: 1
                    type: integer
                  logLevel:
                    description: debug, info, warn or error. Unset means info.
                    enum:
                    - debug
                    - info
                    - warn
                    - error
                    type: string
                  maxRequestBytes:
                    description: The largest request that etcd accepts, in bytes.
                    format: int64
                    maximum: 1073741824
                    minimum: 1024
                    type: integer
                  maxTxnOps:
                    description: The most operations in one transaction.
                    format: int64
                    minimum: 1
                    type: integer
                  quotaBackendBytes:
                    description: |-
                      The database size at which etcd refuses writes. storage.size must be at least twice this, plus 384Mi.
                      Unset means 30% of the volume that a Pod starts with, up to 2Gi.
                    format: int64
                    maximum: 1099511627776
                    minimum: 1048576
                    type: integer
                  snapshotCount:
                    description: The most writes between raft snapshots. Fewer are used
                      if the log of that many might not fit the volume.
                    format: int64
                    minimum: 1
                    type: integer
                  tlsMinVersion:
                    description: 'The oldest TLS that clients and peers may use: TLS1.2
                      or TLS1.3. Unset means TLS1.2.'
                    enum:
                    - TLS1.2
                    - TLS1.3
                    type: string
                  watchProgressNotifyInterval:
                    description: How often a watcher that asks for it is told the current
                      revision, such as 5s. Unset means 10m.
                    maxLength: 24
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 100ms, such as 5s
                      rule: self.matches('^([0-9]{1,5}(ms|[hms])){1,3}$') && duration(self)
                        >= duration('100ms')
                type: object
                x-kubernetes-validations:
                - message: electionTimeout (1000 if unset) must be at least 5 times
                    heartbeatInterval (100 if unset), or etcd does not start
                  rule: '(has(self.electionTimeout) ? self.electionTimeout : 1000) >=
                    5 * (has(self.heartbeatInterval) ? self.heartbeatInterval : 100)'
                - message: autoCompactionMode revision needs autoCompactionRetention,
                    as a number of revisions such as "10000"
                  rule: '!has(self.autoCompactionMode) || self.autoCompactionMode !=
                    ''revision'' || (has(self.autoCompactionRetention) && self.autoCompactionRetention.matches(''^[0-9]+$''))'
                - message: cipherSuites cannot be combined with tlsMinVersion TLS1.3,
                    whose suites are fixed
                  rule: '!(has(self.cipherSuites) && size(self.cipherSuites) > 0 &&
                    has(self.tlsMinVersion) && self.tlsMinVersion == ''TLS1.3'')'
              paused:
                description: |-
                  While true, membership and Pods stay as they are, and the hook drops no history.
                  Metadata and status still follow, and a deleted Pod still returns.
                type: boolean
              podTemplate:
                description: Changes to each member's Pod.
                properties:
                  spec:
                    description: |-
                      Part of a Pod's spec, which is merged as kubectl merges a strategic patch. etcd's container is named etcd.
                      What the hook relies on cannot be changed: the Degraded condition names it, and no member restarts.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              priorityClassName:
                description: Passed to each member's Pod.
                type: string
              progressDeadlineSeconds:
                default: 600
                description: How long a change may take before the Progressing condition
                  calls it stuck. Work goes on regardless.
                format: int32
                minimum: 1
                type: integer
              replaceUnschedulableAfter:
                default: 10m
                description: |-
                  How long a member may be without a working node before it is replaced, such as 10m, or Never. That covers a Pod
                  that finds no node, and one on a node that has gone silent. The time counts only while all other members are
                  healthy, and the old PVC stays until the replacement votes.
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 10m or 1h30m, or Never
                  rule: self.matches('^(Never|([0-9]{1,5}[hms]){1,3})$')
              replicas:
                default: 3
                description: 'The number of voting members. Use an odd number. 0 parks
                  the cluster: the Pods stop and the data stays.'
                format: int32
                maximum: 9
                minimum: 0
                type: integer
              resources:
                description: |-
                  The etcd container's resources. With neither a request nor a limit, CPU requests 100m, and memory requests
                  128Mi plus the quota; with storage.medium Memory, 512Mi more for the log.
                properties:
                  claims:
                    description: |-
                      Claims lists the names of resources, defined in spec.resourceClaims,
                      that are used by this container.
  
                      This field depends on the
                      DynamicResourceAllocation feature gate.
  
                      This field is immutable. It can only be set for containers.
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          description: |-
                            Name must match the name of one entry in pod.spec.resourceClaims of
                            the Pod where this field is used. It makes that resource available
                            inside a container.
                          type: string
                        request:
                          description: |-
                            Request is the name chosen for a request in the referenced claim.
                            If empty, everything from the claim is made available, otherwise
                            only the result of this request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Limits describes the maximum amount of compute resources allowed.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Requests describes the minimum amount of compute resources required.
                      If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                      otherwise to an implementation-defined value. Requests cannot exceed Limits.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'requests.cpu is above limits.cpu, so no Pod could be made:
                    lower the request to the limit, or raise the limit'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || !(has(self.requests) && has(self.limits)
                    && 'cpu' in self.requests && 'cpu' in self.limits && quantity(string(self.requests['cpu'])).isGreaterThan(quantity(string(self.limits['cpu']))))
                - message: 'requests.cpu is above limits.cpu, so no Pod could be made:
                    lower the request to the limit, or raise the limit'
                  rule: '!(has(self.requests) && has(self.limits) && ''cpu'' in self.requests
                    && ''cpu'' in self.limits && quantity(string(self.requests[''cpu''])).isGreaterThan(quantity(string(self.limits[''cpu'']))))
                    || (has(oldSelf.requests) && has(oldSelf.limits) && ''cpu'' in oldSelf.requests
                    && ''cpu'' in oldSelf.limits && quantity(string(oldSelf.requests[''cpu''])).isGreaterThan(quantity(string(oldSelf.limits[''cpu'']))))'
                - message: 'requests.memory is above limits.memory, so no Pod could
                    be made: lower the request to the limit, or raise the limit'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || !(has(self.requests) && has(self.limits)
                    && 'memory' in self.requests && 'memory' in self.limits && quantity(string(self.requests['memory'])).isGreaterThan(quantity(string(self.limits['memory']))))
                - message: 'requests.memory is above limits.memory, so no Pod could
                    be made: lower the request to the limit, or raise the limit'
                  rule: '!(has(self.requests) && has(self.limits) && ''memory'' in self.requests
                    && ''memory'' in self.limits && quantity(string(self.requests[''memory''])).isGreaterThan(quantity(string(self.limits[''memory'']))))
                    || (has(oldSelf.requests) && has(oldSelf.limits) && ''memory'' in
                    oldSelf.requests && ''memory'' in oldSelf.limits && quantity(string(oldSelf.requests[''memory''])).isGreaterThan(quantity(string(oldSelf.limits[''memory'']))))'
                - message: 'requests.ephemeral-storage is above limits.ephemeral-storage,
                    so no Pod could be made: lower the request to the limit, or raise
                    the limit'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || !(has(self.requests) && has(self.limits)
                    && 'ephemeral-storage' in self.requests && 'ephemeral-storage' in
                    self.limits && quantity(string(self.requests['ephemeral-storage'])).isGreaterThan(quantity(string(self.limits['ephemeral-storage']))))
                - message: 'requests.ephemeral-storage is above limits.ephemeral-storage,
                    so no Pod could be made: lower the request to the limit, or raise
                    the limit'
                  rule: '!(has(self.requests) && has(self.limits) && ''ephemeral-storage''
                    in self.requests && ''ephemeral-storage'' in self.limits && quantity(string(self.requests[''ephemeral-storage''])).isGreaterThan(quantity(string(self.limits[''ephemeral-storage'']))))
                    || (has(oldSelf.requests) && has(oldSelf.limits) && ''ephemeral-storage''
                    in oldSelf.requests && ''ephemeral-storage'' in oldSelf.limits &&
                    quantity(string(oldSelf.requests[''ephemeral-storage''])).isGreaterThan(quantity(string(oldSelf.limits[''ephemeral-storage'']))))'
              securityContext:
                description: |-
                  Replaces the default of user, group and fsGroup 65532.
                  Use {} to leave the IDs to the platform, as OpenShift needs.
                  runAsNonRoot and the RuntimeDefault seccomp profile stay unless you set them.
                properties:
                  appArmorProfile:
                    description: |-
                      appArmorProfile is the AppArmor options to use by the containers in this pod.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile loaded on the node that should be used.
                          The profile must be preconfigured on the node to work.
                          Must match the loaded name of the profile.
                          Must be set if and only if type is "Localhost".
                        type: string
                      type:
                        description: |-
                          type indicates which kind of AppArmor profile will be applied.
                          Valid options are:
                            Localhost - a profile pre-loaded on the node.
                            RuntimeDefault - the container runtime's default profile.
                            Unconfined - no AppArmor enforcement.
                        type: string
                    required:
                    - type
                    type: object
                  fsGroup:
                    description: |-
                      A special supplemental group that applies to all containers in a pod.
                      Some volume types allow the Kubelet to change the ownership of that volume
                      to be owned by the pod:
  
                      1. The owning GID will be the FSGroup
                      2. The setgid bit is set (new files created in the volume will be owned by FSGroup)
                      3. The permission bits are OR'd with rw-rw----
  
                      If unset, the Kubelet will not modify the ownership and permissions of any volume.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  fsGroupChangePolicy:
                    description: |-
                      fsGroupChangePolicy defines behavior of changing ownership and permission of the volume
                      before being exposed inside Pod. This field will only apply to
                      volume types which support fsGroup based ownership(and permissions).
                      It will have no effect on ephemeral volume types such as: secret, configmaps
                      and emptydir.
                      Valid values are "OnRootMismatch" and "Always". If not specified, "Always" is used.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  runAsGroup:
                    description: |-
                      The GID to run the entrypoint of the container process.
                      Uses runtime default if unset.
                      May also be set in SecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence
                      for that container.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  runAsNonRoot:
                    description: |-
                      Indicates that the container must run as a non-root user.
                      If true, the Kubelet will validate the image at runtime to ensure that it
                      does not run as UID 0 (root) and fail to start the container if it does.
                      If unset or false, no such validation will be performed.
                      May also be set in SecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                    type: boolean
                  runAsUser:
                    description: |-
                      The UID to run the entrypoint of the container process.
                      Defaults to user specified in image metadata if unspecified.
                      May also be set in SecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence
                      for that container.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  seLinuxChangePolicy:
                    description: |-
                      seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod.
                      It has no effect on nodes that do not support SELinux or to volumes does not support SELinux.
                      Valid values are "MountOption" and "Recursive".
  
                      "Recursive" means relabeling of all files on all Pod volumes by the container runtime.
                      This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.
  
                      "MountOption" mounts all eligible Pod volumes with `-o context` mount option.
                      This requires all Pods that share the same volume to use the same SELinux label.
                      It is not possible to share the same volume among privileged and unprivileged Pods.
                      Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes
                      whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their
                      CSIDriver instance. Other volumes are always re-labelled recursively.
  
                      If not specified, "MountOption" is used.
  
                      This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.
  
                      All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  seLinuxOptions:
                    description: |-
                      The SELinux context to be applied to all containers.
                      If unspecified, the container runtime will allocate a random SELinux context for each
                      container.  May also be set in SecurityContext.  If set in
                      both SecurityContext and PodSecurityContext, the value specified in SecurityContext
                      takes precedence for that container.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      level:
                        description: Level is SELinux level label that applies to the
                          container.
                        type: string
                      role:
                        description: Role is a SELinux role label that applies to the
                          container.
                        type: string
                      type:
                        description: Type is a SELinux type label that applies to the
                          container.
                        type: string
                      user:
                        description: User is a SELinux user label that applies to the
                          container.
                        type: string
                    type: object
                  seccompProfile:
                    description: |-
                      The seccomp options to use by the containers in this pod.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile defined in a file on the node should be used.
                          The profile must be preconfigured on the node to work.
                          Must be a descending path, relative to the kubelet's configured seccomp profile location.
                          Must be set if type is "Localhost". Must NOT be set for any other type.
                        type: string
                      type:
                        description: |-
                          type indicates which kind of seccomp profile will be applied.
                          Valid options are:
  
                          Localhost - a profile defined in a file on the node should be used.
                          RuntimeDefault - the container runtime default profile should be used.
                          Unconfined - no profile should be applied.
                        type: string
                    required:
                    - type
                    type: object
                  supplementalGroups:
                    description: |-
                      A list of groups applied to the first process run in each container, in
                      addition to the container's primary GID and fsGroup (if specified).  If
                      the SupplementalGroupsPolicy feature is enabled, the
                      supplementalGroupsPolicy field determines whether these are in addition
                      to or instead of any group memberships defined in the container image.
                      If unspecified, no additional groups are added, though group memberships
                      defined in the container image may still be used, depending on the
                      supplementalGroupsPolicy field.
                      Note that this field cannot be set when spec.os.name is windows.
                    items:
                      format: int64
                      type: integer
                    type: array
                    x-kubernetes-list-type: atomic
                  supplementalGroupsPolicy:
                    description: |-
                      Defines how supplemental groups of the first container processes are calculated.
                      Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                      (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be enabled
                      and the container runtime must implement support for this feature.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  sysctls:
                    description: |-
                      Sysctls hold a list of namespaced sysctls used for the pod. Pods with unsupported
                      sysctls (by the container runtime) might fail to launch.
                      Note that this field cannot be set when spec.os.name is windows.
                    items:
                      description: Sysctl defines a kernel parameter to be set
                      properties:
                        name:
                          description: Name of a property to set
                          type: string
                        value:
                          description: Value of a property to set
                          type: string
                      required:
                      - name
                      - value
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  windowsOptions:
                    description: |-
                      The Windows specific settings applied to all containers.
                      If unspecified, the options within a container's SecurityContext will be used.
                      If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is linux.
                    properties:
                      gmsaCredentialSpec:
                        description: |-
                          GMSACredentialSpec is where the GMSA admission webhook
                          (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                          GMSA credential spec named by the GMSACredentialSpecName field.
                        type: string
                      gmsaCredentialSpecName:
                        description: GMSACredentialSpecName is the name of the GMSA
                          credential spec to use.
                        type: string
                      hostProcess:
                        description: |-
                          HostProcess determines if a container should be run as a 'Host Process' container.
                          All of a Pod's containers must have the same effective HostProcess value
                          (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                          In addition, if HostProcess is true then HostNetwork must also be set to true.
                        type: boolean
                      runAsUserName:
                        description: |-
                          The UserName in Windows to run the entrypoint of the container process.
                          Defaults to the user specified in image metadata if unspecified.
                          May also be set in PodSecurityContext. If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                        type: string
                    type: object
                type: object
              spread:
                description: |-
                  How members spread. Preferred spreads them over nodes and zones where it can. Required also refuses
                  to put two on one node. Your own podAntiAffinity replaces the preference for nodes, and your own
                  topologySpreadConstraints the one for zones. Unset means Preferred.
                enum:
                - Preferred
                - Required
                type: string
              storage:
                default: {}
                description: Where each member keeps its data.
                properties:
                  medium:
                    description: Memory keeps the data in the Pod's memory and makes
                      no PVC. A member that loses its Pod is replaced.
                    enum:
                    - ""
                    - Memory
                    type: string
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    default: 10Gi
                    description: |-
                      The size of each volume, at least 1Gi. Raising it expands the volumes online, where their class allows.
                      Lowering it applies to new members only, and none is added whose volume would be too small for the data.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: 'must be at least 1Gi: under load, etcd''s log alone
                        takes 512Mi'
                      optionalOldSelf: true
                      rule: oldSelf.hasValue() || quantity(string(self)).compareTo(quantity('1Gi'))
                        >= 0
                    - message: 'must be at least 1Gi: under load, etcd''s log alone
                        takes 512Mi'
                      rule: quantity(string(self)).compareTo(quantity('1Gi')) >= 0 ||
                        quantity(string(self)).compareTo(quantity(string(oldSelf)))
                        >= 0
                  storageClassName:
                    description: |-
                      The StorageClass of new volumes. Unset means the default class.
                      Existing volumes keep theirs until their member is replaced.
                    maxLength: 253
                    type: string
                  whenDeleted:
                    default: Retain
                    description: 'What happens to volumes and Secrets when the EtcdCluster
                      is deleted: Retain or Delete.'
                    enum:
                    - Retain
                    - Delete
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'medium cannot change: take a snapshot and restore it into
                    a new cluster'
                  rule: (has(self.medium) && self.medium == 'Memory') == (has(oldSelf.medium)
                    && oldSelf.medium == 'Memory')
              taskResources:
                description: |-
                  The resources of each container of snapshot, restore and defragmentation Pods. Changing them restarts no member.
                  Unset means requests of 50m CPU and 96Mi, and limits of 1 CPU and 512Mi.
                properties:
                  claims:
                    description: |-
                      Claims lists the names of resources, defined in spec.resourceClaims,
                      that are used by this container.
  
                      This field depends on the
                      DynamicResourceAllocation feature gate.
  
                      This field is immutable. It can only be set for containers.
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          description: |-
                            Name must match the name of one entry in pod.spec.resourceClaims of
                            the Pod where this field is used. It makes that resource available
                            inside a container.
                          type: string
                        request:
                          description: |-
                            Request is the name chosen for a request in the referenced claim.
                            If empty, everything from the claim is made available, otherwise
                            only the result of this request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Limits describes the maximum amount of compute resources allowed.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Requests describes the minimum amount of compute resources required.
                      If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                      otherwise to an implementation-defined value. Requests cannot exceed Limits.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'requests.cpu is above limits.cpu, so no Pod could be made:
                    lower the request to the limit, or raise the limit'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || !(has(self.requests) && has(self.limits)
                    && 'cpu' in self.requests && 'cpu' in self.limits && quantity(string(self.requests['cpu'])).isGreaterThan(quantity(string(self.limits['cpu']))))
                - message: 'requests.cpu is above limits.cpu, so no Pod could be made:
                    lower the request to the limit, or raise the limit'
                  rule: '!(has(self.requests) && has(self.limits) && ''cpu'' in self.requests
                    && ''cpu'' in self.limits && quantity(string(self.requests[''cpu''])).isGreaterThan(quantity(string(self.limits[''cpu'']))))
                    || (has(oldSelf.requests) && has(oldSelf.limits) && ''cpu'' in oldSelf.requests
                    && ''cpu'' in oldSelf.limits && quantity(string(oldSelf.requests[''cpu''])).isGreaterThan(quantity(string(oldSelf.limits[''cpu'']))))'
                - message: 'requests.memory is above limits.memory, so no Pod could
                    be made: lower the request to the limit, or raise the limit'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || !(has(self.requests) && has(self.limits)
                    && 'memory' in self.requests && 'memory' in self.limits && quantity(string(self.requests['memory'])).isGreaterThan(quantity(string(self.limits['memory']))))
                - message: 'requests.memory is above limits.memory, so no Pod could
                    be made: lower the request to the limit, or raise the limit'
                  rule: '!(has(self.requests) && has(self.limits) && ''memory'' in self.requests
                    && ''memory'' in self.limits && quantity(string(self.requests[''memory''])).isGreaterThan(quantity(string(self.limits[''memory'']))))
                    || (has(oldSelf.requests) && has(oldSelf.limits) && ''memory'' in
                    oldSelf.requests && ''memory'' in oldSelf.limits && quantity(string(oldSelf.requests[''memory''])).isGreaterThan(quantity(string(oldSelf.limits[''memory'']))))'
                - message: 'requests.ephemeral-storage is above limits.ephemeral-storage,
                    so no Pod could be made: lower the request to the limit, or raise
                    the limit'
                  optionalOldSelf: true
                  rule: oldSelf.hasValue() || !(has(self.requests) && has(self.limits)
                    && 'ephemeral-storage' in self.requests && 'ephemeral-storage' in
                    self.limits && quantity(string(self.requests['ephemeral-storage'])).isGreaterThan(quantity(string(self.limits['ephemeral-storage']))))
                - message: 'requests.ephemeral-storage is above limits.ephemeral-storage,
                    so no Pod could be made: lower the request to the limit, or raise
                    the limit'
                  rule: '!(has(self.requests) && has(self.limits) && ''ephemeral-storage''
                    in self.requests && ''ephemeral-storage'' in self.limits && quantity(string(self.requests[''ephemeral-storage''])).isGreaterThan(quantity(string(self.limits[''ephemeral-storage'']))))
                    || (has(oldSelf.requests) && has(oldSelf.limits) && ''ephemeral-storage''
                    in oldSelf.requests && ''ephemeral-storage'' in oldSelf.limits &&
                    quantity(string(oldSelf.requests[''ephemeral-storage''])).isGreaterThan(quantity(string(oldSelf.limits[''ephemeral-storage'']))))'
              tls:
                description: Certificates. The default is mutual TLS for clients and
                  peers, from a CA that the cluster has to itself.
                properties:
                  client:
                    description: Certificates of the client port.
                    properties:
                      certManager:
                        description: Have cert-manager issue these certificates.
                        properties:
                          operatorClientIssuerRef:
                            description: Issues the certificate that the hook presents.
                              Members then admit clients of that issuer.
                            properties:
                              kind:
                                description: Issuer or ClusterIssuer. Unset means Issuer.
                                enum:
                                - Issuer
                                - ClusterIssuer
                                type: string
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          serverIssuerRef:
                            description: Issues the certificate that the members serve.
                            properties:
                              kind:
                                description: Issuer or ClusterIssuer. Unset means Issuer.
                                enum:
                                - Issuer
                                - ClusterIssuer
                                type: string
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - serverIssuerRef
                        type: object
                      operatorClientSecretRef:
                        description: |-
                          A Secret with tls.crt and tls.key that the hook presents; with auth, its CN must be root. Members then
                          admit clients of your CA, and you issue the applications' certificates yourself.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      serverSecretRef:
                        description: A Secret with tls.crt, tls.key and ca.crt that
                          the members serve.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: use either certManager or Secret references, not both
                      rule: '!has(self.certManager) || !(has(self.serverSecretRef) ||
                        has(self.operatorClientSecretRef))'
                  disabled:
                    description: |-
                      Plain text for clients and peers: any Pod that can reach the cluster can read and change it.
                      It cannot change later.
                    type: boolean
                  extraSANs:
                    description: More DNS names or IP addresses for the server certificate.
                    items:
                      maxLength: 253
                      pattern: ^((\*\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+)$
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-validations:
                    - messageExpression: '''%s is no DNS name or IP address: write it
                        like etcd.example.com, *.example.com or ::1''.format([self.filter(h,
                        !(h.contains('':'') ? isIP(h) : !h.contains(''..'') && !h.contains(''.-'')))[0]])'
                      optionalOldSelf: true
                      rule: 'oldSelf.hasValue() || self.all(h, (h.contains('':'') ?
                        isIP(h) : !h.contains(''..'') && !h.contains(''.-'')))'
                    - messageExpression: '''%s is no DNS name or IP address: write it
                        like etcd.example.com, *.example.com or ::1''.format([self.filter(h,
                        !(h.contains('':'') ? isIP(h) : !h.contains(''..'') && !h.contains(''.-'')))[0]])'
                      rule: 'self.all(h, (h.contains('':'') ? isIP(h) : !h.contains(''..'')
                        && !h.contains(''.-'')) || h in oldSelf)'
                  peer:
                    description: Certificates of the peer port.
                    properties:
                      certManager:
                        description: Have cert-manager issue this certificate.
                        properties:
                          issuerRef:
                            description: Issues the certificate that members show each
                              other.
                            properties:
                              kind:
                                description: Issuer or ClusterIssuer. Unset means Issuer.
                                enum:
                                - Issuer
                                - ClusterIssuer
                                type: string
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - issuerRef
                        type: object
                      secretRef:
                        description: A Secret with tls.crt, tls.key and ca.crt, valid
                          for server and client use.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: use either certManager or secretRef, not both
                      rule: '!(has(self.secretRef) && has(self.certManager))'
                type: object
                x-kubernetes-validations:
                - message: disabled cannot be combined with client, peer or extraSANs
                  rule: '!(has(self.disabled) && self.disabled && (has(self.client)
                    || has(self.peer) || has(self.extraSANs)))'
              tolerations:
                description: Passed to every Pod.
                items:
                  description: |-
                    The pod this Toleration is attached to tolerates any taint that matches
                    the triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: |-
                        Effect indicates the taint effect to match. Empty means match all taint effects.
                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: |-
                        Key is the taint key that the toleration applies to. Empty means match all taint keys.
                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                      type: string
                    operator:
                      description: |-
                        Operator represents a key's relationship to the value.
                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                        Exists is equivalent to wildcard for value, so that a pod can
                        tolerate all taints of a particular category.
                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                      type: string
                    tolerationSeconds:
                      description: |-
                        TolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                        negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: |-
                        Value is the taint value the toleration matches to.
                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                type: array
              topologySpreadConstraints:
                description: Passed to each member's Pod. A constraint with no labelSelector
                  selects this cluster's members.
                items:
                  description: TopologySpreadConstraint specifies how to spread matching
                    pods among the given topology.
                  properties:
                    labelSelector:
                      description: |-
                        LabelSelector is used to find matching pods.
                        Pods that match this label selector are counted to determine the number of pods
                        in their corresponding topology domain.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    matchLabelKeys:
                      description: |-
                        MatchLabelKeys is a set of pod label keys to select the pods over which
                        spreading will be calculated. The keys are used to lookup values from the
                        incoming pod labels, those key-value labels are ANDed with labelSelector
                        to select the group of existing pods over which spreading will be calculated
                        for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector.
                        MatchLabelKeys cannot be set when LabelSelector isn't set.
                        Keys that don't exist in the incoming pod labels will
                        be ignored. A null or empty list means only match against labelSelector.
  
                        This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    maxSkew:
                      description: |-
                        MaxSkew describes the degree to which pods may be unevenly distributed.
                        When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference
                        between the number of matching pods in the target topology and the global minimum.
                        The global minimum is the minimum number of matching pods in an eligible domain
                        or zero if the number of eligible domains is less than MinDomains.
                        For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                        labelSelector spread as 2/2/1:
                        In this case, the global minimum is 1.
                        | zone1 | zone2 | zone3 |
                        |  P P  |  P P  |   P   |
                        - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2;
                        scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2)
                        violate MaxSkew(1).
                        - if MaxSkew is 2, incoming pod can be scheduled onto any zone.
                        When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence
                        to topologies that satisfy it.
                        It's a required field. Default value is 1 and 0 is not allowed.
                      format: int32
                      type: integer
                    minDomains:
                      description: |-
                        MinDomains indicates a minimum number of eligible domains.
                        When the number of eligible domains with matching topology keys is less than minDomains,
                        Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed.
                        And when the number of eligible domains with matching topology keys equals or greater than minDomains,
                        this value has no effect on scheduling.
                        As a result, when the number of eligible domains is less than minDomains,
                        scheduler won't schedule more than maxSkew Pods to those domains.
                        If value is nil, the constraint behaves as if MinDomains is equal to 1.
                        Valid values are integers greater than 0.
                        When value is not nil, WhenUnsatisfiable must be DoNotSchedule.
  
                        For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same
                        labelSelector spread as 2/2/2:
                        | zone1 | zone2 | zone3 |
                        |  P P  |  P P  |  P P  |
                        The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0.
                        In this situation, new pod with the same labelSelector cannot be scheduled,
                        because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones,
                        it will violate MaxSkew.
                      format: int32
                      type: integer
                    nodeAffinityPolicy:
                      description: |-
                        NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector
                        when calculating pod topology spread skew. Options are:
                        - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations.
                        - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.
  
                        If this value is nil, the behavior is equivalent to the Honor policy.
                      type: string
                    nodeTaintsPolicy:
                      description: |-
                        NodeTaintsPolicy indicates how we will treat node taints when calculating
                        pod topology spread skew. Options are:
                        - Honor: nodes without taints, along with tainted nodes for which the incoming pod
                        has a toleration, are included.
                        - Ignore: node taints are ignored. All nodes are included.
  
                        If this value is nil, the behavior is equivalent to the Ignore policy.
                      type: string
                    topologyKey:
                      description: |-
                        TopologyKey is the key of node labels. Nodes that have a label with this key
                        and identical values are considered to be in the same topology.
                        We consider each <key, value> as a "bucket", and try to put balanced number
                        of pods into each bucket.
                        We define a domain as a particular instance of a topology.
                        Also, we define an eligible domain as a domain whose nodes meet the requirements of
                        nodeAffinityPolicy and nodeTaintsPolicy.
                        e.g. If TopologyKey is "kubernetes.io/hostname", each Node is a domain of that topology.
                        And, if TopologyKey is "topology.kubernetes.io/zone", each zone is a domain of that topology.
                        It's a required field.
                      type: string
                    whenUnsatisfiable:
                      description: |-
                        WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy
                        the spread constraint.
                        - DoNotSchedule (default) tells the scheduler not to schedule it.
                        - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                          but giving higher precedence to topologies that would help reduce the
                          skew.
                        A constraint is considered "Unsatisfiable" for an incoming pod
                        if and only if every possible node assignment for that pod would violate
                        "MaxSkew" on some topology.
                        For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                        labelSelector spread as 3/1/1:
                        | zone1 | zone2 | zone3 |
                        | P P P |   P   |   P   |
                        If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled
                        to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies
                        MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler
                        won't make it *more* imbalanced.
                        It's a required field.
                      type: string
                  required:
                  - maxSkew
                  - topologyKey
                  - whenUnsatisfiable
                  type: object
                type: array
              version:
                description: |-
                  The etcd version, such as 3.6.17. A leading v is accepted. Changing it upgrades or downgrades
                  the cluster one member at a time; a path that etcd does not support is held before any Pod stops.
                  Patches before 3.5.25 and 3.6.6 are refused, except on a cluster that has one already.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be a full etcd version such as 3.6.17, in 3.5, 3.6 or
                    3.7
                  rule: self.matches('^v?3[.][567][.](0|[1-9][0-9]{0,2})$')
                - message: 'this patch of etcd mishandles learners, which can crash
                    a member or block a recovery: use 3.5.25 or later, or 3.6.6 or later'
                  optionalOldSelf: true
                  rule: '!self.matches(''^v?3[.](5[.](1?[0-9]|2[0-4])|6[.][0-5])$'')
                    || (oldSelf.hasValue() && oldSelf.value() == self)'
            required:
            - version
            type: object
            x-kubernetes-validations:
            - message: 'storage.medium Memory needs 3 or more replicas and cannot be
                parked: its data lives only in running Pods'
              rule: '!has(self.storage.medium) || self.storage.medium != ''Memory''
                || self.replicas >= 3'
            - message: bootstrap.restore needs a volume to restore into, so it cannot
                be combined with storage.medium Memory
              rule: '!has(self.storage.medium) || self.storage.medium != ''Memory''
                || !has(self.bootstrap)'
            - messageExpression: '''this options.quotaBackendBytes needs a storage.size
                of at least %dMi: twice the quota, and 384Mi for the log''.format([(self.options.quotaBackendBytes
                + 524287) / 524288 + 384])'
              optionalOldSelf: true
              rule: oldSelf.hasValue() || !has(self.options) || !has(self.options.quotaBackendBytes)
                || quantity(string(self.storage.size)).asApproximateFloat() >= 2.0 *
                double(self.options.quotaBackendBytes) + 402653184.0
            - messageExpression: '''this options.quotaBackendBytes needs a storage.size
                of at least %dMi: twice the quota, and 384Mi for the log''.format([(self.options.quotaBackendBytes
                + 524287) / 524288 + 384])'
              rule: '!has(self.options) || !has(self.options.quotaBackendBytes) || quantity(string(self.storage.size)).asApproximateFloat()
                >= 2.0 * double(self.options.quotaBackendBytes) + 402653184.0 || (has(oldSelf.options)
                && has(oldSelf.options.quotaBackendBytes) && oldSelf.options.quotaBackendBytes
                >= self.options.quotaBackendBytes && quantity(string(self.storage.size)).compareTo(quantity(string(oldSelf.storage.size)))
                >= 0)'
            - message: 'TLS cannot be turned on or off on an existing cluster: take
                a snapshot and restore it into a new one'
              rule: (has(self.tls) && has(self.tls.disabled) && self.tls.disabled) ==
                (has(oldSelf.tls) && has(oldSelf.tls.disabled) && oldSelf.tls.disabled)
            - message: 'auth needs TLS: passwords must not cross the network in plain
                text'
              rule: '!(has(self.auth) && has(self.auth.enabled) && self.auth.enabled
                && has(self.tls) && has(self.tls.disabled) && self.tls.disabled)'
            - message: 'clusterDomain cannot change: it is part of every member''s identity'
              rule: self.clusterDomain == oldSelf.clusterDomain
            - message: 'clientService.type NodePort or LoadBalancer, and advertise,
                need TLS: with tls.disabled, anyone who reaches the port could read
                and change everything'
              rule: '!(has(self.tls) && has(self.tls.disabled) && self.tls.disabled
                && has(self.clientService) && (has(self.clientService.advertise) ||
                (has(self.clientService.type) && self.clientService.type != ''ClusterIP'')))'
            - message: use either image or imageRepository, not both
              rule: '!(has(self.image) && has(self.imageRepository))'
          status:
            description: What the cluster is. Nothing in it changes while the cluster
              is idle.
            properties:
              access:
                description: What the hook has found of etcd's users. It is set while
                  the hook looks after them.
                properties:
                  enabled:
                    description: Whether etcd had auth on.
                    type: boolean
                  retrying:
                    description: Whether a call has failed since the present work began.
                      Passwords are then checked one at a time.
                    type: boolean
                  revision:
                    description: The revision of etcd's users and roles that the other
                      fields describe.
                    format: int64
                    type: integer
                  taken:
                    description: Declared names that belong to users whom someone else
                      has made.
                    items:
                      type: string
                    type: array
                  unverified:
                    description: The same for the users that must be checked again,
                      because someone else has changed a user or a role since.
                    type: string
                  verified:
                    description: A digest for each user that was found as declared,
                      separated by spaces. They tell nothing of a password.
                    type: string
                type: object
              backup:
                description: Scheduled snapshots, and the archive.
                properties:
                  archivedRevision:
                    description: The revision of the last archived write, refreshed
                      as latest is.
                    format: int64
                    type: integer
                  earliest:
                    description: With backup.continuous, the first moment that can be
                      restored, since the last gap in the archive.
                    format: date-time
                    type: string
                  lastSuccessTime:
                    description: When the newest verified snapshot was finished.
                    format: date-time
                    type: string
                  lastURI:
                    description: Where that snapshot is.
                    type: string
                  latest:
                    description: The last such moment, which is refreshed about every
                      30 s. It stands still while nothing is written.
                    format: date-time
                    type: string
                type: object
              ca:
                description: The self-issued CAs.
                properties:
                  retired:
                    description: Earlier CAs that are still trusted. Annotate the cluster
                      with etcdhook.io/drop-ca set to one to drop it.
                    items:
                      type: string
                    type: array
                  signer:
                    description: The CA that signs. Annotate the cluster with etcdhook.io/rotate-ca
                      set to this value to replace it.
                    type: string
                required:
                - signer
                type: object
              clusterID:
                description: etcd's cluster ID, from the first quorum on.
                maxLength: 16
                type: string
              compaction:
                description: The last time that the hook dropped history early, because
                  the quota was nearly full.
                properties:
                  revision:
                    description: The history before this revision is gone.
                    format: int64
                    type: integer
                  time:
                    description: When it happened.
                    format: date-time
                    type: string
                required:
                - revision
                - time
                type: object
              conditions:
                description: |-
                  Available, Progressing, Degraded, Resilient and MetadataApplied; also AccessApplied while spec.auth is enabled,
                  and BackupSucceeding while spec.backup is set.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              defaults:
                description: |-
                  The generation of defaults that the cluster was founded with.
                  From 2 on, the default memory request covers the quota.
                  A cluster that was founded earlier, or adopted, keeps requesting 128Mi,
                  since its nodes may have no room for more.
                format: int32
                type: integer
              endpoint:
                description: The URL for applications.
                type: string
              founders:
                description: The members that the cluster was founded with.
                items:
                  maxLength: 63
                  type: string
                maxItems: 9
                type: array
              lastRestart:
                description: A digest of the last value of etcdhook.io/restart, so that
                  it acts once even if it is removed and set again.
                type: string
              leader:
                description: The member that leads.
                type: string
              loadBalancerAddresses:
                description: The addresses that a load balancer has given the client
                  Service.
                items:
                  type: string
                type: array
              members:
                description: The members, in the order of their numbers.
                items:
                  description: MemberStatus is one member in the cluster's status.
                  properties:
                    downSince:
                      description: Since when it has not been serving. It is absent
                        while the member is Healthy or Unreachable.
                      format: date-time
                      type: string
                    health:
                      description: Healthy, Starting, Unhealthy, Unreachable, Stopped
                        or Lost.
                      type: string
                    id:
                      description: etcd's member ID, in hexadecimal.
                      type: string
                    name:
                      description: The name of the member, its Pod and its PVC.
                      type: string
                    node:
                      description: The node that its Pod is on.
                      type: string
                    revision:
                      description: How far this member got. It is shown only while there
                        is no quorum, to choose a survivor by.
                      format: int64
                      type: integer
                    role:
                      description: Leader, Follower or Learner.
                      type: string
                    version:
                      description: The etcd version that it last ran.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              nextMember:
                description: |-
                  The number of the next member. Numbers are never reused.
                  It is set once the cluster is known to have had a quorum.
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              quotaBytes:
                description: The lowest quota that a member has. It stays while no member
                  has a Pod.
                format: int64
                type: integer
              readyMembers:
                description: The number of voters that serve linearizable reads and
                  keep up with the leader.
                format: int32
                type: integer
              recentSteps:
                description: The last ten things that the hook did, the oldest first.
                items:
                  description: Step is one thing that the hook did.
                  properties:
                    message:
                      description: What it did, and why.
                      type: string
                    reason:
                      description: The reason that the Progressing condition had.
                      type: string
                    time:
                      description: When it did that.
                      format: date-time
                      type: string
                  required:
                  - message
                  - reason
                  - time
                  type: object
                type: array
              recovery:
                description: The latest recovery from lost quorum.
                properties:
                  firstNewMember:
                    description: Members with a lower number, other than the survivor,
                      never start again.
                    format: int32
                    type: integer
                  phase:
                    description: Stopping, Rebuilding, Growing or Done.
                    type: string
                  revision:
                    description: The revision that the rebuilt cluster goes on from.
                      It is above any that the lost members gave out.
                    format: int64
                    type: integer
                  step:
                    description: Counts the phases of all recoveries so far, so that
                      none can be repeated.
                    format: int32
                    type: integer
                  survivor:
                    description: The member that the cluster is rebuilt from.
                    type: string
                required:
                - firstNewMember
                - phase
                - step
                - survivor
                type: object
              replicas:
                description: The number of members that have a Pod.
                format: int32
                type: integer
              rootCredentials:
                description: |-
                  The UID and resourceVersion of the Secret whose password root has, or certificate if the spec names none.
                  It is set while the hook has auth on.
                type: string
              selector:
                description: The label selector of the members' Pods.
                type: string
              spentRecoverFrom:
                description: The value of etcdhook.io/recover-from that has been dealt
                  with, and so does nothing more.
                type: string
              version:
                description: The lowest version that a member runs.
                type: string
              wrongImage:
                description: The version that spec.image runs. It is set while that
                  is not spec.version.
                properties:
                  image:
                    description: The image.
                    type: string
                  version:
                    description: The version that etcd reported.
                    type: string
                required:
                - image
                - version
                type: object
            type: object
            x-kubernetes-validations:
            - message: founders is written once; this answer was stale and will be retried
              rule: '!has(oldSelf.founders) || (has(self.founders) && self.founders
                == oldSelf.founders)'
            - message: clusterID is written once; this answer was stale and will be
                retried
              rule: '!has(oldSelf.clusterID) || (has(self.clusterID) && self.clusterID
                == oldSelf.clusterID)'
            - message: nextMember only rises; this answer was stale and will be retried
              rule: '!has(oldSelf.nextMember) || (has(self.nextMember) && self.nextMember
                >= oldSelf.nextMember)'
            - message: recovery only moves forward; this answer was stale and will be
                retried
              rule: '!has(oldSelf.recovery) || (has(self.recovery) && (self.recovery.step
                > oldSelf.recovery.step || (self.recovery.step == oldSelf.recovery.step
                && self.recovery.?revision.orValue(0) == oldSelf.recovery.?revision.orValue(0))))'
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must be at most 40 lower-case letters, digits and
            hyphens, and start with a letter: Services and host names are derived from
            it'
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')
        - message: 'metadata.name must not be kube-system: that Namespace is the second
            owner of retained volumes, and owners are told apart by name'
          rule: self.metadata.name != 'kube-system'
        - message: 'status cannot be removed: it records that the cluster was founded'
          rule: '!has(oldSelf.status) || has(self.status)'
        - message: 'spec.bootstrap cannot be added later, nor removed before the restore
            is done: create a new EtcdCluster instead'
          rule: has(self.spec.bootstrap) == has(oldSelf.spec.bootstrap) || (has(oldSelf.spec.bootstrap)
            && has(oldSelf.status) && has(oldSelf.status.clusterID))
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}

---
# Source: etcd-hook/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdmembers.etcdhook.io
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: etcdhook.io
  names:
    kind: EtcdMember
    listKind: EtcdMemberList
    plural: etcdmembers
    singular: etcdmember
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.role
      name: Role
      type: string
    - jsonPath: .spec.health
      name: Health
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .spec.id
      name: ID
      type: string
    - jsonPath: .spec.node
      name: Node
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'EtcdMember shows one member of an EtcdCluster. The hook writes
          it: an edit is undone, and deleting it costs nothing.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What the hook last saw. It is in spec because Metacontroller
              does not write a child's status.
            properties:
              clusterName:
                description: The EtcdCluster that this member belongs to.
                type: string
              health:
                description: Healthy, Starting, Unhealthy, Unreachable, Stopped or Lost.
                type: string
              id:
                description: etcd's member ID, in hexadecimal.
                type: string
              node:
                description: The node that its Pod is on.
                type: string
              role:
                description: Leader, Follower or Learner.
                type: string
              version:
                description: The etcd version that it last ran.
                type: string
            required:
            - clusterName
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}

---
# Source: etcd-hook/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdsnapshots.etcdhook.io
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: etcdhook.io
  names:
    kind: EtcdSnapshot
    listKind: EtcdSnapshotList
    plural: etcdsnapshots
    singular: etcdsnapshot
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterRef.name
      name: Cluster
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.artifact.sizeBytes
      name: Size
      type: integer
    - jsonPath: .status.artifact.revision
      name: Revision
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: EtcdSnapshot takes one snapshot of an EtcdCluster. Deleting it
          leaves the file.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What to snapshot, and where to.
            properties:
              clusterRef:
                description: The EtcdCluster, in this namespace.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              compression:
                description: Zstd compresses snapshots. Unset leaves them plain. An
                  archive's segments are always compressed.
                enum:
                - Zstd
                type: string
              destination:
                description: The file goes to NAMESPACE/CLUSTER/ below the key or subPath
                  given here. Status has its full name.
                properties:
                  azure:
                    description: A container on Azure Blob Storage.
                    properties:
                      container:
                        description: The container, which must exist.
                        maxLength: 63
                        minLength: 3
                        type: string
                      credentialsSecretRef:
                        description: |-
                          A Secret with AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY.
                          Unset means the workload identity of the cluster's ServiceAccount.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: The storage account's URL, such as https://ACCOUNT.blob.core.windows.net.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: must be the storage account's URL, with no container
                            or credentials
                          rule: self.matches('^https?://[^/@?# ]+(/[a-z0-9]*/?)?$')
                      key:
                        description: A prefix when saving. When restoring, the snapshot's
                          name, or its folder.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: must not contain ..
                          rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                    required:
                    - container
                    - endpoint
                    type: object
                  gcs:
                    description: A bucket on Google Cloud Storage.
                    properties:
                      bucket:
                        description: The bucket, which must exist.
                        maxLength: 222
                        minLength: 3
                        type: string
                      credentialsSecretRef:
                        description: |-
                          A Secret whose key credentials.json has the key of a Google service account.
                          Unset means the workload identity of the cluster's ServiceAccount.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: The server's URL. Unset means https://storage.googleapis.com.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: must be http:// or https:// and a host, with no path
                            or credentials
                          rule: self.matches('^https?://[^/@?# ]+/?$')
                      key:
                        description: A prefix when saving. When restoring, the snapshot's
                          name, or its folder.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: must not contain ..
                          rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                    required:
                    - bucket
                    type: object
                  pvc:
                    description: A PersistentVolumeClaim in this namespace.
                    properties:
                      claimName:
                        description: The PersistentVolumeClaim.
                        maxLength: 253
                        minLength: 1
                        type: string
                      subPath:
                        description: A folder when saving. When restoring, the snapshot's
                          path, or with latest its folder.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: must not contain ..
                          rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                    required:
                    - claimName
                    type: object
                  s3:
                    description: A bucket on S3 or a compatible server.
                    properties:
                      bucket:
                        description: The bucket, which must exist.
                        maxLength: 63
                        minLength: 3
                        type: string
                      credentialsSecretRef:
                        description: |-
                          A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and ca.crt.
                          Unset means the workload identity of the cluster's ServiceAccount.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: The server's URL, such as https://s3.eu-west-1.amazonaws.com.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: must be http:// or https:// and a host, with no path
                            or credentials
                          rule: self.matches('^https?://[^/@?# ]+/?$')
                      forcePathStyle:
                        description: Put the bucket into the URL's path and not into
                          the host name.
                        type: boolean
                      key:
                        description: A prefix when saving. When restoring, the snapshot's
                          key, or with latest its folder.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: must not contain ..
                          rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                      region:
                        description: The bucket's region. Unset, the server is asked.
                        maxLength: 63
                        type: string
                    required:
                    - bucket
                    - endpoint
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of s3, gcs, azure and pvc
                  rule: '[has(self.s3), has(self.pvc), has(self.gcs), has(self.azure)].filter(x,
                    x).size() == 1'
              encryption:
                description: Encrypts the files. Keep a copy of the key elsewhere, since
                  nothing can be restored without it.
                properties:
                  secretRef:
                    description: |-
                      A Secret whose key identity has what age-keygen writes.
                      Of several identities, the first encrypts and all decrypt.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
            required:
            - clusterRef
            - destination
            type: object
            x-kubernetes-validations:
            - message: 'spec cannot change: create another EtcdSnapshot'
              rule: self == oldSelf
          status:
            description: How it went.
            properties:
              artifact:
                description: The verified file.
                properties:
                  checksum:
                    description: 'sha256: and the hash of the whole file.'
                    type: string
                  revision:
                    description: |-
                      The snapshot has every write up to this revision, and any that landed in the moment before streaming began.
                      It is absent if the Pod that stored the file was deleted before it could report.
                    format: int64
                    type: integer
                  sizeBytes:
                    description: The file's size.
                    format: int64
                    type: integer
                  uri:
                    description: s3://BUCKET/KEY, gs://BUCKET/KEY, azure://CONTAINER/KEY
                      or pvc://CLAIM/PATH.
                    type: string
                required:
                - checksum
                - sizeBytes
                - uri
                type: object
              conditions:
                description: Ready is True once the file is stored and verified, and
                  otherwise says why not.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              phase:
                description: Pending, Started, Complete or Failed.
                maxLength: 16
                type: string
            type: object
            x-kubernetes-validations:
            - message: Complete and Failed are final; this answer was stale and will
                be retried
              rule: '!has(oldSelf.phase) || !(oldSelf.phase in [''Complete'', ''Failed''])
                || (has(self.phase) && self.phase == oldSelf.phase)'
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must have at most 63 characters: a Pod is named after
            it'
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: etcd-hook/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: etcd-hook-view
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [etcdhook.io]
    resources: [etcdclusters, etcdclusters/scale, etcdmembers, etcdsnapshots]
    verbs: [get, list, watch]

---
# Source: etcd-hook/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: etcd-hook-edit
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [etcdhook.io]
    resources: [etcdclusters, etcdclusters/scale, etcdmembers, etcdsnapshots]
    verbs: [create, update, patch, delete, deletecollection]

---
# Source: etcd-hook/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: etcd-hook
  namespace: etcd-hook
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
spec:
  selector:
    etcdhook.io/hook: etcd-hook
  ports:
    - {name: https, port: 443, targetPort: https}

---
# Source: etcd-hook/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: etcd-hook
  namespace: etcd-hook
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
spec:
  replicas: 2
  selector:
    matchLabels:
      etcdhook.io/hook: etcd-hook
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: etcd-hook
        app.kubernetes.io/name: etcd-hook
        etcdhook.io/hook: etcd-hook
      annotations:
        etcdhook.io/credentials: 11f121840616
    spec:
      # The hook has no Kubernetes client.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hook
          image: "etcd-hook:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=:8443
            - --tls-cert-file=/etc/etcd-hook/tls/tls.crt
            - --tls-key-file=/etc/etcd-hook/tls/tls.key
            - --token-file=/etc/etcd-hook/token/token
            - --shutdown-delay=3s
            - "--image=etcd-hook:0.1.0"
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
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/etcd-hook/tls, readOnly: true}
            - {name: token, mountPath: /etc/etcd-hook/token, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: etcd-hook-credentials}
        - name: token
          secret: {secretName: etcd-hook-credentials}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    etcdhook.io/hook: etcd-hook

---
# Source: etcd-hook/templates/controllers.yaml
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: etcd-hook-etcdclusters
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
spec:
  generateSelector: true
  resyncPeriodSeconds: 30
  parentResource:
    apiVersion: etcdhook.io/v1alpha1
    resource: etcdclusters
    ignoreStatusChanges: true
  childResources:
    - apiVersion: etcdhook.io/v1alpha1
      resource: etcdmembers
      updateStrategy: {method: InPlace}
    - apiVersion: etcdhook.io/v1alpha1
      resource: etcdsnapshots
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: pods
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: persistentvolumeclaims
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: services
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: serviceaccounts
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
    - apiVersion: policy/v1
      resource: poddisruptionbudgets
      updateStrategy: {method: InPlace}
  hooks:
    sync:
      version: v2
      webhook:
        url: https://etcd-hook.etcd-hook.svc/sync#11f121840616
        timeout: 10s
        caBundle:
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: ca.crt}
        authorization:
          type: Bearer
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: token}
    customize:
      version: v2
      webhook:
        url: https://etcd-hook.etcd-hook.svc/customize#11f121840616
        timeout: 10s
        caBundle:
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: ca.crt}
        authorization:
          type: Bearer
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: token}

---
# Source: etcd-hook/templates/controllers.yaml
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: etcd-hook-etcdsnapshots
  labels:
    app.kubernetes.io/instance: etcd-hook
    app.kubernetes.io/name: etcd-hook
    etcdhook.io/hook: etcd-hook
spec:
  generateSelector: true
  resyncPeriodSeconds: 300
  parentResource:
    apiVersion: etcdhook.io/v1alpha1
    resource: etcdsnapshots
    ignoreStatusChanges: false
  childResources:
    - apiVersion: v1
      resource: pods
      updateStrategy: {method: InPlace}
  hooks:
    sync:
      version: v2
      webhook:
        url: https://etcd-hook.etcd-hook.svc/sync#11f121840616
        timeout: 10s
        caBundle:
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: ca.crt}
        authorization:
          type: Bearer
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: token}
    customize:
      version: v2
      webhook:
        url: https://etcd-hook.etcd-hook.svc/customize#11f121840616
        timeout: 10s
        caBundle:
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: ca.crt}
        authorization:
          type: Bearer
          secretRef: {namespace: etcd-hook, name: etcd-hook-credentials, key: token}
