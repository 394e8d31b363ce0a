---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: etcdsnapshots.etcdhook.io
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
                description: The file goes to NAMESPACE/CLUSTER/ below the key or
                  subPath given here. Status has its full name.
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
                        - message: must be http:// or https:// and a host, with no
                            path or credentials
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
                        - message: must be http:// or https:// and a host, with no
                            path or credentials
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
        - message: 'metadata.name must have at most 63 characters: a Pod is named
            after it'
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
