#!/usr/bin/env bash
# Regenerates all generated code in the repository. Arguments go to applygen.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# --compat and the mapping keep every signature equal to client-go's.
go tool applygen "$@" --compat --all-kinds --output-dir applyconfigurations \
  --external-applyconfigurations k8s.io/apimachinery/pkg/apis/meta/v1.GroupResource:k8s.io/client-go/applyconfigurations/meta/v1 \
  k8s.io/api/...
