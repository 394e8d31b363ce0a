---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: etcdmembers.etcdhook.io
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
                description: Healthy, Starting, Unhealthy, Unreachable, Stopped or
                  Lost.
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
