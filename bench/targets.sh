#!/usr/bin/env bash
# A whole sweep of each other instruction set: how many opcodes assemble, beside llvm-exegesis, and how many
# execute under qemu-user. Arguments choose among aarch64, riscv64, powerpc64le, mips, mipsel and mips64el.
# Both tools use LLVM 22, so that they have the same opcodes.
export LLVM_CONFIG=llvm-config-22
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need llvm-exegesis-22 llvm-22
need qemu-aarch64 qemu-user
qemu-aarch64 --version | sed -n 1p

# sweep ARGUMENT...: writes opcode, status, reason and assembly to run.tsv.
sweep() {
  "$exegete" sweep -o "$work/sweep.run" "$@" >/dev/null 2>&1
  "$exegete" export "$work/sweep.run" --format csv | awk -F'"' -v OFS= '
    { for (i = 2; i <= NF; i += 2) gsub(/,/, ";", $i); $1 = $1; columns = split($0, cell, ",") }
    NR == 1 { for (i = 1; i <= columns; i++) at[cell[i]] = i; next }
    { print cell[1] "\t" cell[2] "\t" cell[at["reason"]] "\t" cell[at["assembly"]] }' >"$work/run.tsv"
  rm "$work/sweep.run"
}

# theirs TRIPLE CPU FEATURES: of the opcodes on stdin, prints those that llvm-exegesis assembles.
# It ends at the first that it dislikes, so it is started again after that one.
theirs() {
  local names next=0 chunk answered
  mapfile -t names
  while ((next < ${#names[@]})); do
    chunk=("${names[@]:next:400}")
    rm -f "$work/theirs.yaml"
    if (
      IFS=,
      llvm-exegesis-22 --mode=inverse_throughput --benchmark-phase=prepare-and-assemble-snippet --mtriple="$1" \
        --mcpu="$2" ${3:+"--mattr=$3"} --opcode-name="${chunk[*]}" --benchmarks-file="$work/theirs.yaml" || exit 1
    ) >/dev/null 2>"$work/theirs.err"; then
      answered=${#chunk[@]}
    else
      touch "$work/theirs.yaml"
      answered=$(printf '%s\n' "${chunk[@]}" | awk '
        FILENAME != "-" { seen[/^ *- / ? substr($2, 2) : substr($1, 1, length($1) - 1)]; next }
        $1 in seen || $1 "\047" in seen { last = FNR }
        END { print last + 1 }' "$work/theirs.yaml" "$work/theirs.err" -)
    fi
    [[ ! -e $work/theirs.yaml ]] || awk '/instructions:/ && !/min_/ { getline; gsub(/\047/, ""); name = $2 }
      /^error: *actual measurements skipped/ { print name }' "$work/theirs.yaml"
    next=$((next + answered))
  done
}

# target NAME TRIPLE CPU RUNNER LOADS STORES [FEATURES]: LOADS and STORES match assembly, and FEATURES switches off
# for both tools what the CPU has and the emulator has not.
target() {
  [[ " ${wanted[*]:-$1} " == *" $1 "* ]] || return 0
  sweep --mtriple "$2" --mcpu "$3" --runner "$4" ${7:+"--mattr=$7"}
  awk -F'\t' '$3 != "pseudo" && $3 != "cpu-lacks" { print $1 }' "$work/run.tsv" | theirs "$2" "$3" "${7:-}" >"$work/theirs.txt"
  awk -F'\t' -v name="$1 $3" '
    FILENAME ~ /txt$/ { assembled[$1]; next }
    $3 != "pseudo" && $3 != "cpu-lacks" { real++; ours += $2 != "skipped"; theirs += $1 in assembled }
    $2 == "skipped" && $1 in assembled { only[$3]++ }
    END {
      printf "%s: of %d real opcodes %d assemble; llvm-exegesis %d. Only it takes:", name, real, ours, theirs
      for (reason in only) printf " %d %s", only[reason], reason
      print ""
    }' "$work/theirs.txt" "$work/run.tsv"
  LOADS=$5 STORES=$6 awk -F'\t' '
    function count(kind) { tried[kind]++; ran[kind] += $2 == "executed" }
    function share(kind) { return sprintf("%s %d of %d (%.1f%%)", kind, ran[kind], tried[kind], 100 * ran[kind] / tried[kind]) }
    $2 == "skipped" && $3 != "invalid-values" { next }
    { count("all") }
    $4 ~ ENVIRON["LOADS"] { count("loads") }
    $4 ~ ENVIRON["STORES"] { count("stores") }
    $2 != "executed" { split($4, words, " "); failed[words[1]] }
    END {
      printf "  execute: %s; %s; %s\n  do not:", share("all"), share("loads"), share("stores")
      for (mnemonic in failed) printf " %s", mnemonic
      print ""
    }' "$work/run.tsv"
}

wanted=("$@")
target aarch64 aarch64-linux-gnu neoverse-v2 'qemu-aarch64 -cpu max,pauth-impdef=on' '^ld' '^st'
target riscv64 riscv64-linux-gnu sifive-p670 'qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,Zfh=true' \
  '^[fv]?l.*[(]' '^[fv]?s.*[(]' -zvbb,-zvkb,-zvbc,-zvkg,-zvkned,-zvknha,-zvknhb,-zvksed,-zvksh,-zicbom,-zicboz
target powerpc64le powerpc64le-linux-gnu pwr9 'qemu-ppc64le -cpu power9' '^l([bdfhqx]|w[^s]|v[ex])' '^st'
target mips mips-linux-gnu mips32r2 'qemu-mips -cpu 24Kf' '^l.*[(]' '^s[^y].*[(]'
target mipsel mipsel-linux-gnu mips32r2 'qemu-mipsel -cpu 24Kf' '^l.*[(]' '^s[^y].*[(]'
target mips64el mips64el-linux-gnuabi64 mips64r2 'qemu-mips64el -cpu MIPS64R2-generic' '^l.*[(]' '^s[^y].*[(]'
