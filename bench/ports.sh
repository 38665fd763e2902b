#!/usr/bin/env bash
# A sweep, then ports: time, accuracy, the self-check, and the intervals of horizontal operations and dividers.
# Accuracy needs the folder of reference tables; REFERENCE says where it is.
# The one argument is a file to keep the result in.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"

timed "$work/sweep.time" "$exegete" sweep -o "$work/sweep.run" 2>/dev/null
timed "$work/ports.time" "$exegete" ports "$work/sweep.run" -o "$work/ports.run"

(($# == 0)) || cp "$work/ports.run" "$1"
read -r sweep _ <"$work/sweep.time"
awk -v sweep="$sweep" \
  '{ printf "speed: ports %.1f s, %d MB; the sweep %.1f s; %.1f times as long\n", $1, $2 / 1024, sweep, $1 / sweep }' \
  "$work/ports.time"

"$exegete" export "$work/ports.run" --format table |
  sed -n '/^opcode  *ports/,$p' | grep -E '^(opcode|VHSUBPSYrm|HADDPSrr|PHADDWrr|VDIVPDrr|DIV64r) '

if [[ ! -d $reference ]]; then
  echo "no reference tables in $reference: accuracy left out"
  exit
fi
"$exegete" export "$work/ports.run" --format csv >"$work/ports.csv"
printf 'accuracy: '
python3 "$reference/compare.py" "$work/ports.csv"
