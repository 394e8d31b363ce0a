version: "2"
run:
  build-tags: [e2e]
  timeout: 20m
issues:
  max-same-issues: 0
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, noctx, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    depguard:
      rules:
        no-kubernetes-client:
          files: [$all, "!**/test/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: the hook has no Kubernetes client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the hook has no Kubernetes client}
        leaves:
          files: ["**/metacontroller/*.go", "**/api/v1alpha1/*.go"]
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook, desc: this package is a leaf}
        children-are-pure:
          files: ["**/children/*.go"]
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: imports point from sync to children}
            - {pkg: github.com/etcd-hook/etcd-hook/internal/etcd, desc: builders do no I/O}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/etcd-hook/etcd-hook]
