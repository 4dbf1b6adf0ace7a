# The module of the shipped builders is not listed: it requires a published commit of the
# root. It is compiled through examples, which replaces both with this checkout.
MODULES := . examples test/peers test/realapis test/released
VERSIONS := 0.34 0.35 0.36 0.37 0.38
LINTER_VERSION := v2.15.0
LINTER := $(CURDIR)/bin/golangci-lint-$(LINTER_VERSION)

# each runs a command in every module.
each = set -e; for module in $(MODULES); do (cd $$module && $(1)); done
adoption = go test ./test/adoption -v -vet=off -count=1 -timeout 60m

.PHONY: demo server generate verify vet lint linter pin krew fuzz simulate bench bench-kubectl bench-sets
.PHONY: test test-race test-1.30 test-1.37 test-crds test-versions test-newest test-migrations test-controller-gen test-release

demo: ## Generate builders for a sample API and print a manifest
	go generate -C examples ./demo/...
	go run -C examples ./demo

server: ## Run an API server on this machine, and print its KUBECONFIG
	@go build -o bin/serve ./internal/testserver/serve && exec bin/serve

test: ## Run all tests, with a real API server
	@hack/test.sh $(MODULES)

test-race: ## Run the applier's concurrency tests under the race detector
	go test -vet=off -race -run '^TestConcurrent' ./apply/applier

test-1.30: ## Run the tests that need a server on Kubernetes 1.30.3
	export KUBEBUILDER_ASSETS && KUBEBUILDER_ASSETS=$$(hack/test-server.sh 1.30.3) && go test -vet=off ./apply/... ./cmd/kubectl-applygen && go test -C examples -vet=off ./...

test-1.37: ## The same on Kubernetes 1.37.2, which is built from source
	export KUBEBUILDER_ASSETS && KUBEBUILDER_ASSETS=$$(hack/build-server.sh 1.37.2) && go test -vet=off ./apply/... ./cmd/kubectl-applygen ./internal/oneof && go test -C examples -vet=off ./...

simulate: ## Simulate 100,000 runs of the protocol and 20,000 of sets under faults, and replay some on a real server
	go test -vet=off -v -timeout 2h ./apply/applier/internal/simulation -runs 100000 -replays 500
	go test -vet=off -v -timeout 2h ./apply/applyset/internal/simulation -runs 20000 -replays 200

test-crds: ## Generate from the CRDs of more projects than make test does
	go test -C test/realapis -vet=off -timeout 20m -run RealCRDs . -more-crds

test-versions: ## Adopt applygen in a new module on each of VERSIONS of k8s.io
	$(adoption) -run '^TestVersions$$' -versions '$(VERSIONS)'

test-newest: ## The same on the newest version; make test covers the oldest
	$(adoption) -run '^TestVersions$$' -versions $(lastword $(VERSIONS))

test-migrations: ## Migrate two real projects by the steps in docs/migrating.md
	$(adoption) -tags slow -run '^TestMigrate'

test-controller-gen: ## Take builders as fields through controller-gen, applygen and a real server
	$(adoption) -tags slow -run '^TestControllerGen'

test-release: ## Fetch HEAD from a git URL, and upgrade to it; needs the whole history
	$(adoption) -tags slow -run '^TestRelease$$'

pin: ## Make the shipped builders require REVISION of the root module, or HEAD
	hack/pin.sh $(REVISION)

FUZZTIME ?= 1m

fuzz: ## Run every fuzz target in the root module for FUZZTIME
	set -e; for dir in $$(go list -f '{{.Dir}}' ./...); do \
		for target in $$(grep -ohs '^func Fuzz[A-Za-z0-9_]*' "$$dir"/*_test.go | cut -c6-); do \
			go test -vet=off -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "$$dir"; \
		done; \
	done

vet: ## Compile and vet everything, generated code included
	$(call each,go build ./... && go vet -tags slow ./...)
	go vet -C examples $$(go list -m)/applyconfigurations/...

lint: $(LINTER) ## Lint the hand-written code
	$(call each,$(LINTER) run --config $(CURDIR)/.golangci.yml $$(go list -f '{{.Dir}}' ./... | grep -v /applyconfiguration))

verify: ## Check that generated code and go.mod files are current
	hack/verify-codegen.sh
	$(call each,go mod tidy -diff)

generate: ## Regenerate all generated code
	hack/update-codegen.sh

bench-kubectl: ## Apply 1,000 objects with the plugin and with kubectl apply --server-side
	go test -vet=off -run '^$$' -bench . -benchtime 3x -timeout 30m ./cmd/kubectl-applygen

krew: ## Build the plugin's archives and its krew manifest for VERSION, in bin/krew
	hack/krew.sh $(VERSION)

bench: ## Measure applygen beside its peers
	hack/bench.sh

bench-sets: ## Measure sets beside a loop of controller-runtime's Apply, on a real server
	go test -C test/peers -vet=off -timeout 30m -run '^$$' -bench '^BenchmarkSet$$' -benchtime 1x .

linter: $(LINTER)

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@
