#!/usr/bin/env bash
# Makes the applyconfigurations module require a commit or tag of the root
# module, which it takes from this repository.
#
# Usage: hack/pin.sh [REVISION]
#
# The default is HEAD. That commit must be published with its hash unchanged.
set -euo pipefail
cd "$(dirname "$0")/.."
module=$(go list -m)
commit=$(git rev-parse --verify "${1:-HEAD}^{commit}")

export GOPRIVATE=$module GOWORK=off GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0=url.file://$PWD.insteadOf GIT_CONFIG_VALUE_0=https://$module

version=$(go list -C / -m -f '{{.Version}}' "$module@$commit")
cd applyconfigurations
go mod edit -require "$module@$version"
go mod tidy
echo "applyconfigurations requires $module $version"
