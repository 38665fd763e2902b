#!/usr/bin/env bash
# Runs every benchmark but the fuzzer in turn; docs/figures.md is written from this output. It takes over an hour on a busy host.
set -euo pipefail
cd "$(dirname "$0")"
failed=0
for script in *.sh; do
  [[ $script != all.sh && $script != common.sh && $script != fuzz.sh ]] || continue
  echo "==== bench/$script"
  "./$script" || failed=1
done
exit $failed
