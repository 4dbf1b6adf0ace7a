# Peers and other projects' APIs are in modules of their own.
MODULES := . examples test/peers test/realapis test/released
LINTER_VERSION := v2.15.0
LINTER := $(CURDIR)/bin/golangci-lint-$(LINTER_VERSION)

# each runs a command in every module.
each = set -e; for module in $(MODULES); do (cd $$module && $(1)); done

.PHONY: demo test test-race test-1.30 vet lint verify generate bench

demo: ## Generate builders for a sample API and print a manifest
	go generate -C examples ./demo/...
	go run -C examples ./demo

test: ## Run all tests, with a real API server
	export KUBEBUILDER_ASSETS && KUBEBUILDER_ASSETS=$$(hack/test-server.sh) && $(call each,go test -vet=off -timeout 20m ./...)

test-race: ## Run the applier's concurrency tests under the race detector
	go test -vet=off -race -run '^TestConcurrent' ./apply/applier

test-1.30: ## Run the tests that need a server on Kubernetes 1.30.3
	export KUBEBUILDER_ASSETS && KUBEBUILDER_ASSETS=$$(hack/test-server.sh 1.30.3) && go test -vet=off ./apply/... && go test -C examples -vet=off ./...

vet: ## Compile and vet everything, generated code included
	$(call each,go build ./... && go vet ./...)

lint: $(LINTER) ## Lint the hand-written code
	$(call each,$(LINTER) run --config $(CURDIR)/.golangci.yml $$(go list -f '{{.Dir}}' ./... | grep -v /applyconfiguration))

verify: ## Check that generated code and go.mod files are current
	hack/verify-codegen.sh
	$(call each,go mod tidy -diff)

generate: ## Regenerate all generated code
	hack/update-codegen.sh

bench: ## Measure applygen beside its peers
	hack/bench.sh

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@
