#!/usr/bin/env bash
# Fails, with a diff, if hack/update-codegen.sh would change anything.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/current"
tar -c --exclude=./.git --exclude=./bin . | tar -x -C "$work/current"
cp -R "$work/current" "$work/regenerated"
"$work/regenerated/hack/update-codegen.sh" >/dev/null

if ! (cd "$work" && diff -ruN current regenerated); then
	echo "Generated code is out of date. Run hack/update-codegen.sh." >&2
	exit 1
fi
echo "Generated code is up to date."
