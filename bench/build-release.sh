#!/usr/bin/env bash
# Builds the other side of cmd/release: today's workloads on the library of an earlier commit, from git's history.
#
#	bench/build-release.sh PROGRAM [COMMIT]
set -euo pipefail
program=$(realpath -m "${1:?usage: $0 PROGRAM [COMMIT]}")
cd "$(dirname "$0")/.."
commit=$(git rev-parse --short "${2:-5554fae}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git archive "$commit" | tar --extract --directory "$work" --exclude bench
cp --recursive --parents bench/workload bench/cmd/release/server internal/measure/{keygen,matgen,phantom,scene} "$work"
CGO_ENABLED=0 go build -C "$work" -trimpath -tags opencl -ldflags "-s -X main.commit=$commit" -o "$program" ./bench/cmd/release/server
