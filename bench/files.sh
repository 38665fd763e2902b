#!/usr/bin/env bash
# export, merge, diff and analyze on a sweep, and on a file of ten times its size; then the page's size and loading time.
# Targets: 300 MB, and 1 GB for analyze, in time that grows in proportion; a page under 5 MB that is usable within 2 s.
# The one argument is a sweep's RUN file; without it, a sweep is made.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need chromedriver chromium-driver
need curl curl

if (($#)); then cp "$1" "$work/1.run"; else "$exegete" sweep -o "$work/1.run" 2>/dev/null; fi
{
  cat "$work/1.run"
  for copy in $(seq 9); do sed "1d; s/^{/{\"selector\":\"copy $copy\",/" "$work/1.run"; done
} >"$work/10.run"

for command in 'export @' 'export @ --format table' 'merge @ -o @.merged' 'diff @ @' 'analyze @ --html @.html'; do
  for size in 1 10; do
    read -ra words <<<"$command"
    timed "$work/$size.time" "$exegete" "${words[@]//@/$work/$size.run}" >/dev/null 2>&1
  done
  cat "$work"/{1,10}.time | awk -v command="${command//@/RUN}" '
    { s[NR] = $1; mb[NR] = $2 / 1024 }
    END { printf "%-28s %5.1f s, %4d MB; at ten times the size %5.1f s, %4d MB\n", command, s[1], mb[1], s[2], mb[2] }'
done
for suffix in gz xz zst; do "$exegete" merge "$work/1.run" -o "$work/1.run.$suffix" 2>/dev/null; done
(cd "$work" && stat -c '%n: %s bytes' 1.run 1.run.{gz,xz,zst,html})

chromedriver --port=0 >"$work/driver" &
until port=$(grep -oP 'successfully on port \K\d+' "$work/driver"); do sleep 0.1; done
ask() { curl -s --noproxy '*' -d "$2" "http://127.0.0.1:$port/session$1"; }
session=$(ask '' '{"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": ["--headless", "--no-sandbox", "--disable-gpu",
  "--disable-dev-shm-usage", "--disable-background-networking", "--disable-component-update"]}}}}' | grep -oP '"sessionId":"\K\w+')
sleep 3 # The browser's own start is over by then.
ask "/$session/url" "{\"url\": \"file://$work/1.run.html\"}" >/dev/null
wait_for_rows='const [done] = arguments; setInterval(() => window.opcodes.rows.length && done(Math.round(performance.now())), 10)'
echo "the page shows its table after $(ask "/$session/execute/async" "{\"script\": \"$wait_for_rows\", \"args\": []}" | tr -dc 0-9) ms"
curl -s --noproxy '*' -X DELETE "http://127.0.0.1:$port/session/$session" >/dev/null
