# shellcheck shell=bash
# Shared by the launcher, the build scripts and ./check. The caller sets $root to the checkout.

# Ends with one line, and the exit code for an environment that lacks something.
lacks() {
  printf 'exegete: %s\n' "$1" >&2
  exit 3
}

# Sets $cache to a folder that this user owns. Builds go there, so a checkout may be read-only.
find_cache() {
  cache=${EXEGETE_CACHE:-${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/exegete}
  if [[ ! -w $cache ]] && ! { mkdir -p "$cache" 2>/dev/null && [[ -w $cache ]]; }; then
    [[ -z ${EXEGETE_CACHE:-} ]] || lacks "cannot write to $cache; set EXEGETE_CACHE to a writable folder"
    cache=${TMPDIR:-/tmp}/exegete-cache-$UID
    mkdir -m 700 "$cache" 2>/dev/null || [[ -O $cache && ! -L $cache ]] ||
      lacks "cannot write to a cache folder; set EXEGETE_CACHE to a writable one"
  fi
  [[ $cache == /* ]] || cache=$PWD/$cache
  export EXEGETE_CACHE=$cache
}

# Prints a short digest of the named files and folders of the checkout.
digest() {
  local sum
  sum=$(cd "${root:?}" && find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0 sha1sum | sha1sum)
  printf '%s' "${sum:0:16}"
}

# Sets $jar_digest and $bridge_digest. They are remembered until anything in the checkout's sources has changed.
find_digests() {
  local stamp=$cache/checkout-${root//\//%} changed
  if [[ -s $stamp ]] && changed=$(cd "$root" && find . pom.xml scripts src/main -cnewer "$stamp" -print -quit -o -name . -prune) &&
    [[ -z $changed ]]; then
    read -r jar_digest bridge_digest <"$stamp" || true
    [[ ! "$jar_digest $bridge_digest" =~ ^[0-9a-f]{16}\ [0-9a-f]{16}$ ]] || return 0
  fi
  # The stamp is dated from before the sources are read, so that a change while they are read is seen next time.
  local draft=$cache/checkout.$$
  : >"$draft.time"
  jar_digest=$(digest pom.xml scripts src/main)
  bridge_digest=$(digest scripts/build-bridge src/main/cpp)
  echo "$jar_digest $bridge_digest" >"$draft"
  { touch -r "$draft.time" "$draft" && mv "$draft" "$stamp"; } 2>/dev/null || true
  rm -f "$draft" "$draft.time"
}

# Sets $build to the folder that holds, or will hold, the jar built from the present sources.
name_build() {
  # shellcheck disable=SC2034
  build=$cache/jar-$jar_digest
}

# The JVM shares its CPUs with the code being timed, so it runs as few threads as it can.
# shellcheck disable=SC2034
java_options=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xlog:disable
  -Xms96m -Xmn64m -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=20 -XX:-ShrinkHeapInSteps --enable-native-access=ALL-UNNAMED)

# Sets $choice to the file in which scripts/fetch-llvm remembers its choice, and from it $llvm and $llvm_key, or empties them.
recall_llvm() {
  local source='(installed|conda-forge|apt|maven)'
  [[ ${EXEGETE_LLVM:-apt} =~ ^$source(,$source)*$ ]] ||
    lacks "EXEGETE_LLVM takes installed, conda-forge, apt or maven, or several with commas between them"
  choice=$cache/llvm-choice${EXEGETE_LLVM:+-$EXEGETE_LLVM} llvm='' llvm_key=''
  [[ ! -r $choice ]] || read -r llvm_key llvm <"$choice" || true
}

# Sets $llvm to the llvm-config in use, or the folder of an LLVM without one, and $bridge to its bridge, built or not.
name_bridge() {
  if [[ -n ${LLVM_CONFIG:-} ]]; then
    llvm=$(command -v "$LLVM_CONFIG") || lacks "LLVM_CONFIG=$LLVM_CONFIG is not a program; unset it for the default LLVM"
    llvm=$(readlink -f "$llvm")
    llvm_key=$(cksum <<<"$llvm")
  else
    recall_llvm
  fi
  bridge=$cache/bridge-${llvm_key%% *}-$bridge_digest/bridge
}

# Prints the path of each shared library that a program loads, other than the C library's.
shared_libraries() {
  ldd "$1" | sed -En '/^\s(lib(c|m|dl|rt|pthread)\.so|\S*ld-linux)/d; s/.* => (.*) \(0x[0-9a-f]*\)$/\1/p'
}

# built_files FOLDER ACTION...: applies an action of find's to each file of a build.
built_files() {
  local folders=("$1/")
  [[ ! -d $1/lib ]] || folders+=("$1/lib")
  find -L "${folders[@]}" -maxdepth 1 -type f ! -name 'seal*' "${@:2}"
}

stamps() {
  built_files "$1" -printf '%f %s %C@\n'
}

checksums() {
  (cd "$1" && built_files . -exec cksum {} + | LC_ALL=C sort)
}

# seal FOLDER: marks a build as complete, with what it takes to notice damage later.
seal() {
  stamps "$1" >"$1/seal-stamps" && checksums "$1" >"$1/seal"
}

# Succeeds when the files of a build are as they were sealed. They are read only if their times have changed.
is_sealed() {
  [[ -s $1/seal && -e $1/seal-stamps ]] || return 1
  [[ $(stamps "$1") != "$(<"$1/seal-stamps")" ]] || return 0
  [[ $(checksums "$1") == "$(<"$1/seal")" ]] || return 1
  { stamps "$1" >"$1/seal-stamps"; } 2>/dev/null || true
}

jar_is_current() {
  [[ -x $build/jdk/bin/java ]] && is_sealed "$build"
}

# Succeeds when $bridge is whole, and newer than every library that it was linked with.
bridge_is_current() {
  local library
  [[ -x $bridge ]] && is_sealed "${bridge%/*}" || return 1
  while IFS= read -r library; do
    [[ -e $library && ! $library -nt $bridge ]] || return 1
  done <"$bridge.libraries"
}

# Sets and exports JAVA_HOME. The java on the PATH is often older than 25, so look further.
find_jdk() {
  local home version on_path
  on_path=$(readlink -f "$(command -v javac)" 2>/dev/null) || true
  local usual="/usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/*jdk* /opt/java/*"
  # shellcheck disable=SC2086
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" \
    ${EXEGETE_JDK_SEARCH:-$usual ${HOME:-}/.sdkman/candidates/java/* ${HOME:-}/.jdks/*}; do
    [[ -x $home/bin/javac && -r $home/release ]] || continue
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if ((${version:-0} >= 25)); then
      export JAVA_HOME=$home
      return
    fi
  done
  lacks "no JDK 25 found; set JAVA_HOME to one, or install it with: sudo apt install openjdk-25-jdk-headless"
}

need_maven() {
  command -v mvn >/dev/null || lacks "Maven is missing; install it with: sudo apt install maven"
}

need_compiler() {
  command -v "${CXX:-g++}" >/dev/null ||
    lacks "the C++ compiler ${CXX:-g++} is missing; install it with: sudo apt install g++"
}

# Runs Maven on the checkout. A user without a writable home gets a repository in the cache.
maven() {
  local repository=()
  [[ -w ${HOME:-/nonexistent} && -O $HOME ]] || repository=("-Dmaven.repo.local=$cache/maven")
  (cd "$root" && MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED \
-XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn -B "${repository[@]}" "$@")
}

# Waits until no other process is building in this cache. The lock ends with this process.
lock_cache() {
  exec 9>"$cache/lock"
  flock -n 9 || {
    echo "exegete: waiting for another build to finish" >&2
    flock 9
  }
}

# try_step LOG TITLE COMMAND...: runs a slow command with its output in the log, and says how it went.
try_step() {
  local start=$SECONDS
  printf 'exegete: %s ... ' "$2" >&2
  "${@:3}" >"$1" 2>&1 </dev/null 9>&- || {
    echo failed >&2
    return 1
  }
  printf '%d s\n' $((SECONDS - start)) >&2
}

# step TITLE COMMAND...: runs a slow command that must succeed, showing its output only if it fails.
step() {
  local log=$cache/build.log
  try_step "$log" "$@" || {
    tail -n 25 "$log" >&2
    lacks "$1 failed; the whole output is in $log"
  }
}

# prune GLOB: removes earlier builds once they are a week old; another checkout may use newer ones.
prune() {
  find "$cache" -maxdepth 1 -name "$1" -mtime +7 -exec rm -rf {} +
}

# Installs Debian packages, if this is root on a machine with apt.
install_packages() {
  [[ $EUID == 0 ]] && command -v apt-get >/dev/null || return 1
  echo "installing $*" >&2
  [[ -n ${apt_is_updated:-} ]] || apt-get update -qq >&2 || true # One unreachable source need not matter.
  apt_is_updated=1
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}
