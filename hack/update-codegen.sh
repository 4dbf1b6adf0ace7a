#!/usr/bin/env bash
# Regenerates all generated code in the repository.
set -euo pipefail
cd "$(dirname "$0")/.."
module=$(go list -m)

# The shipped builders are for the k8s.io/api that the examples require.
(
	cd examples
	# The generator embeds this index, so it comes first.
	index=$(go run "$module/generators/internal/shippedindex")
	echo "$index" >../generators/internal/model/shipped.txt

	# --compat and the mapping keep every signature equal to client-go's.
	go tool applygen --compat --all-kinds --output-dir ../applyconfigurations --output-pkg "$module/applyconfigurations" \
		--external-applyconfigurations k8s.io/apimachinery/pkg/apis/meta/v1.GroupResource:k8s.io/client-go/applyconfigurations/meta/v1 \
		k8s.io/api/...
	go generate ./...
)
# Merge needs their schema for manifests and for client-go's builders, and the root module cannot import them.
sed -n '/^var Schema = /,$p' applyconfigurations/internal/internal.go | sed -e '1s/.*//' -e '$d' >apply/internal/builtin/zz_generated.schema.txt

go generate ./apply/... ./internal/...
go generate -C test/peers ./internal/...
