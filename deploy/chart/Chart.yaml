apiVersion: v2
name: etcd-hook
description: An etcd operator, built as a stateless Metacontroller hook
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.32.0-0"
annotations:
  artifacthub.io/license: Apache-2.0
