#!/usr/bin/env bash
# Runs one pinned golangci-lint, from conda-forge or else built with Go.
set -euo pipefail
cd "$(dirname "$0")/../.."

version=2.12.2
dir=$PWD/.cache/golangci-lint-$version
if [ ! -x "$dir/bin/golangci-lint" ] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "golangci-lint=$version" ||
    echo "conda-forge did not give golangci-lint" >&2
fi
if [ ! -x "$dir/bin/golangci-lint" ]; then
  GOBIN=$dir/bin test/tools/progress.sh "Building golangci-lint" \
    go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
exec "$dir/bin/golangci-lint" run "$@"
