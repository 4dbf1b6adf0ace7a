#!/usr/bin/env bash
# Measures applygen beside its peers, and prints a Markdown table.
#
# Usage: hack/bench.sh [-rounds N] [GROUP | NAME]...
#
# With no names it measures everything. -h lists the names.
set -euo pipefail
cd "$(dirname "$0")/../test/peers"

exec go run ./bench "$@"
