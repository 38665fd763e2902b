# shellcheck shell=bash
# Shared by the benchmarks. Run them one at a time, with nothing else running.
set -euo pipefail
export LC_ALL=C
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
exegete=$root/exegete
# shellcheck disable=SC2034
reference=${REFERENCE:-$root/../shared/reference}
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT

need() {
  command -v "$1" >/dev/null || {
    echo "this benchmark needs $1 (sudo apt install $2)" >&2
    exit 3
  }
}

# timed FILE COMMAND...: runs the command and writes its seconds and peak kilobytes to FILE.
timed() {
  need /usr/bin/time time
  /usr/bin/time -f '%e %M' -o "$@"
}

"$exegete" --version >/dev/null
grep -m 1 'model name' /proc/cpuinfo || true
