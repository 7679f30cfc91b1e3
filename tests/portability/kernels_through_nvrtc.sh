#!/usr/bin/env bash
# Takes a built nvrtc_compile, and compiles every source of kernels/ with it. NVRTC 10.2 has nvcc 10.2's front end and
# code generator. On x86-64 it lacks compute_53, so 52 stands in.
set -euo pipefail
compile=$(realpath "$1")
# shellcheck source=tests/support/shell_test.sh
source "$(dirname "$0")/../support/shell_test.sh"

mkdir -p "$scratch/fixtures/gpu"
touch "$scratch"/{algorithm,cmath,cstdint,stdexcept,type_traits,utility,fixtures/gpu/error.hpp}
sed -e 's/kernel<<<.*/launched = reinterpret_cast<const void*>(kernel);/' -e '/cudaGetLastError/d' fixtures/gpu/launch.cuh \
  >"$scratch/fixtures/gpu/launch.cuh"

for source in kernels/*/*.cu; do
  "$compile" "$source" --std=c++14 -arch=compute_52 -default-device -I "$scratch" -I "$PWD" \
    --pre-include=tests/portability/nvrtc_prelude.cuh >"$scratch/ptx" 2>"$log" || failed "$source"
  kernels=$(grep -c '\.entry' "$scratch/ptx") || failed "$source gave no kernel"
  echo "ok: $source, $kernels kernels in PTX $(sed -n 's/^\.version //p' "$scratch/ptx")"
done
