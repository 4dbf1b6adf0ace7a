#!/usr/bin/env bash
# Builds the kubectl plugin's archives for a release, and the krew manifest that
# lists them, in bin/krew.
#
# Usage: hack/krew.sh vX.Y.Z [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! ${1:-} =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]]; then
	echo "usage: $0 vX.Y.Z [OS/ARCH...], or make krew VERSION=vX.Y.Z" >&2
	exit 2
fi
version=$1
shift
(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p bin/krew
cp LICENSE "$work"
{
	grep -v '^#' cmd/kubectl-applygen/krew.yaml
	printf '  version: %s\n  platforms:\n' "$version"
	for platform; do
		export GOOS=${platform%/*} GOARCH=${platform#*/}
		program=kubectl-applygen$(go env GOEXE)
		archive=kubectl-applygen_${version}_${GOOS}_$GOARCH.tar.gz
		go build -ldflags=-s -o "$work/$program" ./cmd/kubectl-applygen
		tar -czf "bin/krew/$archive" -C "$work" "$program" LICENSE
		cat <<-EOF
			  - selector:
			      matchLabels: {os: $GOOS, arch: $GOARCH}
			    uri: https://$(go list -m)/releases/download/$version/$archive
			    sha256: $(openssl dgst -sha256 -r "bin/krew/$archive" | cut -d' ' -f1)
			    bin: $program
		EOF
	done
} >"$work/applygen.yaml"
mv "$work/applygen.yaml" bin/krew
ls bin/krew/*
