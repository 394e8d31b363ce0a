VERSION   := $(shell sed -n 's/^appVersion: //p' deploy/chart/Chart.yaml)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
BUILD     := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w -X main.version=$(VERSION)'

TOOLS          := $(CURDIR)/bin/tools
CONTROLLER_GEN := $(TOOLS)/controller-gen
GOLANGCI_LINT  := $(TOOLS)/golangci-lint
HELM           := $(TOOLS)/helm
PROMTOOL       ?= promtool

GENERATED := api/v1alpha1/zz_generated.deepcopy.go deploy/chart/files deploy/install.yaml docs/api.md

.PHONY: build test golden sim guards fuzz bench load e2e soak fleet lint generate check-generated check-chart dist

build:
	$(BUILD) -o bin/sync-hook ./cmd/sync-hook

test:
	go test ./...

golden:
	go test ./cmd/sync-hook ./test/sim ./sync -run 'Golden|Flows' -update

SEEDS ?= 20000
SEED  ?= 1
sim:
	go test ./test/sim -run TestSeeds -timeout 0 -v -seeds $(SEEDS) -seed $(SEED)

guards:
	go test ./test/sim -run TestEachGuardIsNeeded -timeout 0 -v -guards

fuzz:
	go test ./sync -run '^$$' -fuzz FuzzSync -fuzztime 2m -fuzzminimizetime 2s
	go test ./internal/archive -run '^$$' -fuzz FuzzSegment -fuzztime 1m -fuzzminimizetime 2s

bench:
	go test ./sync -run '^$$' -bench . -benchtime 300ms

load: build
	go run ./hack/load

e2e:
	go test -tags e2e ./test -count 1 -parallel 5 -timeout 90m -v

SOAK ?= 20m
soak:
	go test -tags e2e ./test -count 1 -timeout 0 -v -run TestSoak -soak $(SOAK) -seed $(SEED)

fleet:
	go test -tags e2e ./test -count 1 -timeout 30m -v -run TestFleet -fleet

lint: $(GOLANGCI_LINT)
	go build ./...
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run

generate: $(CONTROLLER_GEN) $(HELM)
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=deploy/chart/files
	go run ./hack/apidoc >docs/api.md
	$(HELM) template etcd-hook deploy/chart --namespace etcd-hook --kube-version 1.34.0 \
		--set credentials.tlsSecret=etcd-hook-credentials,credentials.tokenSecret=etcd-hook-credentials >deploy/install.yaml

check-generated: generate
	git diff --exit-code --stat -- $(GENERATED)
	go mod tidy -diff

check-chart: $(HELM)
	$(HELM) lint --strict deploy/chart --kube-version 1.34.0 \
		--set monitoring.serviceMonitor=true,monitoring.podMonitor=true,monitoring.alerts=true,monitoring.dashboard=true
	$(PROMTOOL) test rules deploy/alerts_test.yaml

# Each archive is the source, which has the chart and the manual, with the program in bin/.
dist: $(HELM)
	rm -rf dist && mkdir dist
	$(HELM) package deploy/chart --destination dist
	set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o dist/sync-hook ./cmd/sync-hook; \
		git archive --prefix=etcd-hook-$(VERSION)/bin/ --add-file=dist/sync-hook --prefix=etcd-hook-$(VERSION)/ \
			-o dist/etcd-hook-$(VERSION)-$${platform%/*}-$${platform#*/}.tar.gz HEAD; \
	done
	rm dist/sync-hook

$(CONTROLLER_GEN):
	GOBIN=$(TOOLS) go install sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0

$(GOLANGCI_LINT):
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(HELM):
	GOBIN=$(TOOLS) go install helm.sh/helm/v4/cmd/helm@v4.3.2
