#!/usr/bin/env bash
# Builds konnectivity's server and agent into a folder under .cache, once, and
# prints that folder. Progress goes to standard error.
set -euo pipefail

tools=$(cd "$(dirname "$0")" && pwd)
module=sigs.k8s.io/apiserver-network-proxy
dir=$(cd "$tools/../.." && pwd)/.cache/konnectivity-$(go list -C "$tools/konnectivity" -m -f '{{.Version}}' $module)

if [ ! -d "$dir" ]; then
  "$tools/progress.sh" "Building konnectivity" \
    env CGO_ENABLED=0 go build -C "$tools/konnectivity" -trimpath -ldflags '-s -w' -o "$dir.partial/" $module/cmd/server $module/cmd/agent
  mv "$dir.partial" "$dir"
fi
echo "$dir"
