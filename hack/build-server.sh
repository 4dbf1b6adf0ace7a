#!/usr/bin/env bash
# Builds kube-apiserver from its Go module, for a release of which no binary can be
# installed, and prints the folder that holds it with etcd and kubectl.
#
# Usage: hack/build-server.sh VERSION
set -euo pipefail

version=${1:?usage: $0 VERSION, where VERSION is like 1.37.2}
root=$(cd "$(dirname "$0")/.." && pwd)
target=$root/bin/test-server/$version

if [[ ! -x $target/kube-apiserver ]]; then
	others=$("$root/hack/test-server.sh")
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	go mod init server 2>/dev/null
	# The module replaces its staging modules with folders that it does not publish.
	modfile=$(go list -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")
	for staging in $(sed -n 's|^\s*\(k8s.io/[a-z-]*\) => ./staging/.*|\1|p' "$modfile"); do
		go mod edit -replace "$staging=$staging@v0.${version#1.}"
	done
	go mod edit -require "k8s.io/kubernetes@v$version"
	minor=${version#1.} stamp=k8s.io/component-base/version
	go build -mod=mod -o kube-apiserver \
		-ldflags "-s -w -X $stamp.gitVersion=v$version -X $stamp.gitMajor=1 -X $stamp.gitMinor=${minor%%.*}" \
		k8s.io/kubernetes/cmd/kube-apiserver >&2
	mkdir -p "$target"
	ln -sf "$others/etcd" "$others/kubectl" "$target"
	mv kube-apiserver "$target"
fi
echo "$target"
