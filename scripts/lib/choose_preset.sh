# shellcheck shell=bash
# Picks the preset for a machine. ROOT is where its files are, which is / outside the tests.

# Any trace counts: a GPU whose driver is broken must fail as `native`, and not pass as `build-host`.
has_trace_of_nvidia() {
  local root=$1 device path
  for path in "$root"/dev/nvidia* "$root"/dev/nvhost-* "$root"/proc/driver/nvidia "$root"/etc/nv_tegra_release \
    "$root"/usr/bin/nvidia-smi "$root"/usr/{lib64,lib,lib/*-linux-gnu,lib/wsl/lib,local/nvidia/lib64}/libcuda.so.1; do
    if [[ -e $path ]]; then return 0; fi
  done
  for device in "$root"/sys/bus/pci/devices/*; do
    if grep -qs 0x10de "$device/vendor" && grep -qs '^0x03' "$device/class"; then return 0; fi
  done
  return 1
}

choose_preset() {
  local root=$1 pair
  for pair in tegra210:nano tegra186:tx2 tegra194:xavier tegra234:orin tegra264:thor; do
    if grep -qsa "nvidia,${pair%:*}" "$root/proc/device-tree/compatible"; then
      echo "jetson-${pair#*:}"
      return
    fi
  done
  if has_trace_of_nvidia "$root"; then echo native; else echo build-host; fi
}

# Takes a preset, ROOT and what `uname -m` prints. The run judges this too, but only after a long build.
is_for_this_machine() {
  local chosen
  chosen=$(choose_preset "$2")
  case $1 in
    # A container may hide which Jetson it is.
    jetson-*) [[ $3 == aarch64 && ($chosen == "$1" || $chosen != jetson-*) ]] ;;
    linux-x86_64) [[ $3 == x86_64 ]] ;;
    linux-sbsa) [[ $3 == aarch64 ]] ;;
    windows-*) false ;;
  esac
}
