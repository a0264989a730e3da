#!/usr/bin/env bash
# progress.sh TITLE COMMAND...: runs a slow, quiet command and shows that it is alive.
set -u
title=$1
shift
echo "==> $title" >&2
(
  trap 'kill $! 2>/dev/null; exit' TERM
  while sleep 20 & wait $!; do echo "    $title: ${SECONDS}s" >&2; done
) >/dev/null &
ticker=$!
trap 'kill $ticker 2>/dev/null' EXIT
"$@"
