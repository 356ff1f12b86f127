GOLANGCI_LINT_VERSION := v2.15.0
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/unpend/tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# The latest tag, or else the commit.
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || echo v0.0.0-g$$(git describe --always --dirty --exclude '*' 2>/dev/null || echo unknown))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# The Dockerfile has the same flags: any other set compiles every dependency again.
BUILD_FLAGS = -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
FIND_HELM := go run ./test/lab/programs/which helm

# The race detector needs cgo. Nothing is taken from the cache of test results.
GO_TEST := CGO_ENABLED=1 go test -race -count=1
# Lists every package with its tests' imports. Those that match USES_LAB run two at a time.
LIST_TESTS := go list -f '{{.ImportPath}} {{join .TestImports " "}} {{join .XTestImports " "}} ' ./...
USES_LAB := ' github.com/unpend/unpend/test/(lab|rig) '

.PHONY: help demo build install dist manifests run test test-unit test-lab test-integrations faults differential differential-whatif lint lab bench bench-classifier bench-page

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "make %-19s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

demo: ## Watch five workloads get stuck and be freed, on a throw-away control plane; ARGS=-keep stays up with the page
	@echo "Building the demo. The first time, this takes a few minutes."
	@go run ./test/demo $(ARGS)

build: ## Build bin/unpend
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o bin/unpend ./cmd/unpend

install: ## Install unpend into Go's bin folder
	CGO_ENABLED=0 go install $(BUILD_FLAGS) ./cmd/unpend

dist: ## Build an archive for each of PLATFORMS, the chart and their checksums into dist/
	@helm=$$($(FIND_HELM)) && HELM=$$helm VERSION='$(VERSION)' PLATFORMS='$(PLATFORMS)' deploy/dist.sh $(BUILD_FLAGS)

manifests: ## Write deploy/manifests/unpend.yaml from the chart
	@helm=$$($(FIND_HELM)) && rendered=$$("$$helm" template unpend deploy/chart --namespace unpend) && \
		printf '# Written by make manifests from deploy/chart. Do not edit.\n%s\n' "$$rendered" >deploy/manifests/unpend.yaml

run: build ## Watch the cluster of your current kubeconfig; flags go in ARGS
	bin/unpend run $(ARGS)

test: ## Run the unit and end-to-end tests, with the race detector
	@$(MAKE) --no-print-directory --keep-going --jobs=1 test-unit test-lab

test-unit: ## Run the tests that need no control plane
	@packages=$$($(LIST_TESTS)) && $(GO_TEST) -timeout=10m $$(echo "$$packages" | grep -Ev $(USES_LAB) | cut -d' ' -f1)

test-lab: ## Run the tests that start a control plane, which is installed on first use
	@CGO_ENABLED=1 go run -race ./test/lab/cmd -install
	@packages=$$($(LIST_TESTS)) && $(GO_TEST) -timeout=20m -p=2 $$(echo "$$packages" | grep -E $(USES_LAB) | cut -d' ' -f1)

# Without the race detector, so that it reuses what make lint has compiled.
test-integrations: ## Test with the real Karpenter, Alertmanager and Chromium; takes CASES or LIMIT, SEED, FIRST, LABS and ARGS
	@mkdir -p bin
	go test -tags=integrations -count=1 -v -timeout=0 -artifacts -outputdir=bin ./test/integrations \
		$(if $(CASES)$(LIMIT),-run=AgreeWithKarpenter) -cases=$(or $(CASES),$(if $(LIMIT),1000000,20)) $(if $(LIMIT),-limit=$(LIMIT)) \
		-seed=$(or $(SEED),1) -first=$(or $(FIRST),0) -labs=$(or $(LABS),3) $(ARGS)

faults: ## Run the long fault test; SEED chooses the faults, and the logs go to bin/_artifacts
	@mkdir -p bin
	go test -count=1 -v -timeout=2h -artifacts -outputdir=bin -run=TestNoAlertIsLostOrDoubled ./test/faults \
		-seed=$(or $(SEED),1) -kills=500 -incidents=1000 -worlds=6

bench: build ## Measure speed and memory, in about 45 minutes; scenarios and flags go in ARGS
	UNPEND_BIN=$(CURDIR)/bin/unpend go run ./test/bench $(ARGS)
	$(if $(ARGS),,@$(MAKE) --no-print-directory bench-classifier bench-page)

bench-classifier: ## Time a diagnosis of each main cause against a bare pass of the filters
	go test -run='^$$' -bench=Diagnose ./test/bench

bench-page: ## Time the page and a backtest, with 100,000 ended incidents
	go test -p=1 -run='^$$' -bench='Page|Backtest' ./notify/web ./notify/history

differential: ## Compare unpend with the real scheduler; takes CASES, SEED, VERSION, FIRST, LABS and ARGS
	UNPEND_LAB_VERSION=$(or $(filter 1.%,$(VERSION)),$(UNPEND_LAB_VERSION)) go test ./test/differential -v -count=1 -timeout=0 -run=Verdicts \
		-cases=$(or $(CASES),10000) -seed=$(or $(SEED),1) -first=$(or $(FIRST),0) -labs=$(or $(LABS),2) $(ARGS)

differential-whatif: ## Compare whatif with doing it; takes CASES, SEED, FIRST, LABS and ARGS
	go test ./test/differential -v -count=1 -timeout=0 -run=Whatif \
		-whatif-cases=$(or $(CASES),300) -seed=$(or $(SEED),1) -first=$(or $(FIRST),0) -labs=$(or $(LABS),4) $(ARGS)

lint: $(GOLANGCI_LINT) ## Run gofmt, the compiler, go vet and golangci-lint
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	go build ./...
	go vet -tags=integrations ./...
	$(GOLANGCI_LINT) run --allow-serial-runners ./...

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

lab: ## Keep a throw-away control plane up until Ctrl-C; flags go in ARGS
	@go run ./test/lab/cmd $(ARGS)
