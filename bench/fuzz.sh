#!/usr/bin/env bash
# Fuzzes each parser with Jazzer, from the samples in src/test/corpus, against what its FuzzTest says must hold.
#   bench/fuzz.sh [SECONDS [NAME...]]    600 s each by default; an input that fails is left in the current folder
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/common.sh
source "$root/scripts/common.sh"
find_cache
find_jdk

declare -A targets=([annotations]=input.Annotations [blocks]=input.Blocks [records]=format.yaml.Records [runs]=format.Run
  [listings]=binary.Listings)
seconds=${1:-600}
names=("${@:2}")
((${#names[@]})) || names=("${!targets[@]}")

maven -q "-Dexegete.build=$work/build" test-compile dependency:copy-dependencies "-DoutputDirectory=$work/lib"
for part in jazzer jazzer-api; do
  maven -q dependency:copy "-Dartifact=com.code-intelligence:$part:0.30.0" "-DoutputDirectory=$work/lib"
done

found=$PWD
cd "$root"
failed=0
for name in "${names[@]}"; do
  cp -r "src/test/corpus/$name" "$work"
  "$JAVA_HOME/bin/java" -XX:+UseSerialGC -XX:+EnableDynamicAgentLoading -cp "$work/build/classes:$work/build/test-classes:$work/lib/*" \
    com.code_intelligence.jazzer.Jazzer "--target_class=dev.exegete.${targets[$name]}FuzzTest" \
    '--instrumentation_includes=dev.exegete.**' "--reproducer_path=$work" "-artifact_prefix=$found/$name-" \
    "-max_total_time=$seconds" -timeout=10 -max_len=8192 "$work/$name" >"$work/$name.log" 2>&1 || failed=1
  echo "$name: $(grep -E '^Done [0-9]+ runs' "$work/$name.log" || grep -m 1 -A 12 -E '^==.*(Java Exception|ERROR)' "$work/$name.log" || tail "$work/$name.log")"
done
exit $failed
