version: "2"
run:
  build-tags: [e2e]
  timeout: 20m
issues:
  max-same-issues: 0
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, lll, misspell, nilerr, noctx, revive, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    rules:
      - {linters: [lll], source: '\+kubebuilder:'}
      # A test's JSON, YAML or captured text stays as it is.
      - {linters: [lll], path: _test\.go, source: '`|\{(apiVersion|name): |nodes are available'}
  settings:
    lll: {line-length: 120, tab-width: 4}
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
          files: ["**/children/*.go", "**/children/*/*.go"]
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: imports point from sync to children}
            - {pkg: github.com/etcd-hook/etcd-hook/internal/etcd, desc: builders do no I/O}
        internal-is-below:
          files: ["**/internal/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
            - {pkg: github.com/etcd-hook/etcd-hook/children, desc: see the map in docs/architecture.md}
        metadata-and-record:
          files: ["**/children/metadata/*.go", "**/children/record/*.go", "!$test"]
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/children, desc: see the map in docs/architecture.md}
        naming:
          files: ["**/children/naming/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/children, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/children/metadata
        # Each stage of a sync may import only the stages that are listed for it.
        message:
          files: ["**/sync/message/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
        pods:
          files: ["**/sync/pods/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
        tasks:
          files: ["**/sync/tasks/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/pods
        certs:
          files: ["**/sync/certs/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
        access:
          files: ["**/sync/access/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
        snapshot:
          files: ["**/sync/snapshot/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
            - github.com/etcd-hook/etcd-hook/sync/pods
            - github.com/etcd-hook/etcd-hook/sync/tasks
        backup:
          files: ["**/sync/backup/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
            - github.com/etcd-hook/etcd-hook/sync/snapshot
            - github.com/etcd-hook/etcd-hook/sync/tasks
        state:
          files: ["**/sync/state/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
            - github.com/etcd-hook/etcd-hook/sync/pods
            - github.com/etcd-hook/etcd-hook/sync/tasks
            - github.com/etcd-hook/etcd-hook/sync/certs
            - github.com/etcd-hook/etcd-hook/sync/access
        describe:
          files: ["**/sync/describe/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
            - github.com/etcd-hook/etcd-hook/sync/state
        plan:
          files: ["**/sync/plan/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
            - github.com/etcd-hook/etcd-hook/sync/pods
            - github.com/etcd-hook/etcd-hook/sync/tasks
            - github.com/etcd-hook/etcd-hook/sync/state
            - github.com/etcd-hook/etcd-hook/sync/describe
        status:
          files: ["**/sync/status/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/etcd-hook/etcd-hook/sync, desc: see the map in docs/architecture.md}
          allow:
            - github.com/etcd-hook/etcd-hook/sync/message
            - github.com/etcd-hook/etcd-hook/sync/pods
            - github.com/etcd-hook/etcd-hook/sync/backup
            - github.com/etcd-hook/etcd-hook/sync/access
            - github.com/etcd-hook/etcd-hook/sync/state
            - github.com/etcd-hook/etcd-hook/sync/describe
            - github.com/etcd-hook/etcd-hook/sync/plan
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/etcd-hook/etcd-hook]
