#!/usr/bin/env bash
# Regenerates the example operator's CRD and deep copies. It is apart from
# update-codegen.sh because controller-gen takes minutes to build.
set -euo pipefail
cd "$(dirname "$0")/.."

controller_gen=$(go tool -C test/peers/bench/controllergen -n controller-gen)
cd examples/operator
"$controller_gen" object paths=./api/v1
crd=$("$controller_gen" crd:maxDescLen=0 paths=./api/v1 output:stdout)
echo "$crd" >config/crd.yaml
