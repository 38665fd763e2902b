#!/usr/bin/env bash
# Runs Exegete itself on the emulated Arm machine, and holds its profile of a program against what that program knows of itself.
# It exits with 1 if a line says WRONG.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need qemu-system-aarch64 qemu-system-arm
need clang clang
need ld.lld lld
# shellcheck source=scripts/common.sh
source "$root/scripts/common.sh"
find_cache
find_digests
name_build

"$root/scripts/emulated-arm" --fetch
system=$("$root/scripts/arm-system")
files=$work/files
mkdir "$files"
cp -r "$build"/{exegete.jar,lib} "$files"
"$build/jdk/bin/javac" -cp "$build/exegete.jar" -d "$files/check" "$root/src/test/java/dev/exegete/profile/copies/ArmCheck.java"
clang --target=aarch64-linux-gnu "--sysroot=$system/sysroot" -fuse-ld=lld -O2 -g -march=armv8-a+sve -mno-outline-atomics \
  -mbranch-protection=standard "$root/bench/kernels/arm-subject.c" -o "$files/subject"

cat >"$files/run" <<END
java() { command java ${java_options[*]} -Dexegete.bridge=/bridge -cp exegete.jar:check "\$@"; }
END
cat >>"$files/run" <<'END'
java dev.exegete.profile.copies.ArmCheck /bridge /work/subject || echo "WRONG the checks did not end"
java dev.exegete.launch.Main profile -o a.run --html a.html -- ./subject known truth
[ $? = 7 ] && grep -q lanes a.html && echo "ok    the exit status is the program's, and there is a page" || echo "WRONG status or page"
sed 's/^/truth /' truth
sed 's/^/saved /' a.run
END
"$root/scripts/emulated-arm" --system "$files" | tee "$work/out" | grep -v '^saved \|^truth '

sed -n 's/^saved //p' "$work/out" >"$work/a.run"
"$exegete" export "$work/a.run" --format csv >"$work/a.csv"
python3 - "$work" <<'END' | tee -a "$work/out"
import csv, sys

rows = list(csv.DictReader(open(sys.argv[1] + "/a.csv")))
loops = {row["function"]: row for row in sorted(rows, key=lambda row: float(row["profile_percent"]))}  # The outermost of each.
truths = [line.split()[1:] for line in open(sys.argv[1] + "/out") if line.startswith("truth ")]
print("ok   " if len(truths) == 3 and not any(row["cycles"] for row in rows) else "WRONG", "no loop has cycles")
for name, iterations, share in truths:
    counted, seen = float(loops[name]["iterations"] or 0), float(loops[name]["profile_percent"])
    right = abs(counted / int(iterations) - 1) < 0.1 and abs(seen - float(share)) < 3
    print("ok   " if right else "WRONG", f"{name}: {counted:,.0f} iterations for {int(iterations):,}; {seen}% for {share}%")
END
! grep -q ^WRONG "$work/out"
