#!/usr/bin/env bash
# Runs the tests of some modules, with a line for each package and then a summary.
#
# Usage: hack/test.sh MODULE...
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$(go list -m)/
# Most of the time goes into compiling, which is quicker with fewer collections.
export GOGC=${GOGC:-400}

echo "Finding kube-apiserver and etcd, which the first run installs"
KUBEBUILDER_ASSETS=$(hack/test-server.sh)
export KUBEBUILDER_ASSETS

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0 step=0
for module; do
	echo "[$((++step))/$#] Fetching, compiling and testing module $module, after ${SECONDS}s"
	{ go mod download -C "$module" && go test -C "$module" -vet=off -timeout 20m ./...; } 2>&1 |
		while IFS= read -r line; do
			case $line in
			'?'*'[no test files]' | 'go: downloading '*) ;;
			ok* | FAIL*) printf '%s\n' "${line/"$prefix"/}" ;;
			*) printf '%s\n' "$line" ;;
			esac
		done | tee -a "$log" || status=1
done

echo
passed=$(grep -c '^ok ' "$log" || true)
if ((status == 0)); then
	echo "PASSED: $passed packages in ${SECONDS}s"
else
	grep -E '^(--- FAIL|FAIL[[:blank:]]|go: )' "$log" || true
	echo "FAILED: see above; $passed packages passed in ${SECONDS}s"
fi
exit $status
