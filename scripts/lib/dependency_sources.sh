# shellcheck shell=bash
# The sources of the C++ libraries, for builds that cannot use this machine's copies. Needs debian_toolkit.sh.

# Fills the given folder, once. Debian 12 carries exactly the versions that cmake/dependencies.cmake pins.
fetch_dependency_sources() {
  local home=$1 apt name archive
  [[ -e $home/complete ]] && return
  apt=$(private_apt bookworm "$home/apt")
  mkdir -p "$home/archives"
  (cd "$home/archives" && apt-get -qq -c "$apt" source --download-only googletest benchmark fmtlib nlohmann-json3 cli11)
  for name in GTest:googletest benchmark:benchmark fmt:fmtlib nlohmann_json:nlohmann-json3 CLI11:cli11; do
    archive=$(find "$home/archives" -name "${name#*:}_*.orig.tar.*" ! -name '*.asc')
    mkdir -p "$home/${name%:*}"
    tar -xf "$archive" -C "$home/${name%:*}" --strip-components=1
  done
  rm -rf "$home/apt" "$home/archives"
  touch "$home/complete"
}
