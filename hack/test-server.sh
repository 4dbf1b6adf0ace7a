#!/usr/bin/env bash
# Prints the folder that holds kube-apiserver, etcd and kubectl, and installs
# them under bin/ first if need be.
#
# Usage: hack/test-server.sh [VERSION]
#
# KUBEBUILDER_ASSETS wins if it is set, unless VERSION asks for another version.
set -euo pipefail

version=${1:-1.34.3}
setup_envtest=sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3
cache=$(cd "$(dirname "$0")/.." && pwd)/bin/test-server

if [[ ! $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
	echo "usage: $0 [VERSION], where VERSION is like 1.34.3" >&2
	exit 2
fi

has_version() {
	[[ $("$1/kube-apiserver" --version 2>/dev/null) == "Kubernetes v$version" ]]
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
	if [[ $# -eq 0 ]] || has_version "$KUBEBUILDER_ASSETS"; then
		echo "$KUBEBUILDER_ASSETS"
		exit
	fi
	echo "KUBEBUILDER_ASSETS does not hold kube-apiserver $version; using $cache" >&2
fi

mkdir -p "$cache"
# The lock only saves a second download. Without it callers still do not
# collide: each installs into a folder of its own and publishes it with a link.
if command -v flock >/dev/null; then
	exec 9>"$cache/.lock"
	flock 9
fi

if [[ ! -e $cache/$version ]]; then
	work=$(mktemp -d "$cache/.install.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	if command -v micromamba >/dev/null; then
		micromamba create -q -y -p "$work/env" --override-channels -c conda-forge \
			"kubernetes-server=$version" kubernetes-client etcd >&2
		installed=$work/env/bin
	else
		installed=$(go run "$setup_envtest" use "$version" --bin-dir "$work" -p path)
		chmod -R u+w "$work"
	fi
	if ! has_version "$installed"; then
		echo "the installed kube-apiserver is not version $version" >&2
		exit 1
	fi
	if ln -sn "${installed#"$cache/"}" "$cache/$version" 2>/dev/null; then
		trap - EXIT
	fi
fi

if ! has_version "$cache/$version"; then
	echo "$cache/$version is damaged; remove it and try again" >&2
	exit 1
fi
echo "$cache/$version"
