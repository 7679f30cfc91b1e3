# shellcheck shell=bash
# The nearest thing to a Jetson Nano's toolchain that runs on x86-64: nvcc 11.2, gcc 7.5, cuDNN 8.2, and CUDA 10.2's
# libraries. Needs a Debian host with micromamba. Everything is unpacked into one folder; nothing is installed.
source scripts/lib/conda_toolkit.sh
source scripts/lib/debian_toolkit.sh
source scripts/lib/dependency_sources.sh

exported_by() { nm -D --defined-only --without-symbol-versions --format=just-symbols "$1" | sort; }

# Takes the folders of 11.2 and 10.2.
# 10.2's headers cannot be had, so 11.2's give its versions: the code then takes the branches that it takes on a Nano.
make_headers_claim_10_2() {
  local include=$1/include header macro value
  while read -r header macro value; do
    grep -q "^#undef $macro$" "$include/$header" ||
      printf '\n#undef %s\n#define %s %s\n' "$macro" "$macro" "$value" >>"$include/$header"
  done <<'VERSIONS'
cuda_runtime_api.h CUDART_VERSION 10020
cuda.h CUDA_VERSION 10020
cusolver_common.h CUSOLVER_VERSION 10300
VERSIONS
  # The suite declares its own stand-ins for the routines that cuSOLVER gained later.
  comm -23 <(exported_by "$1/lib64/libcusolver.so") <(exported_by "$2/lib/libcusolver.so") |
    sed -n 's/^cusolverDn.*/s,\\b&\\b,\&_of_11,/p' | sed -f - "$include/cusolverDn.h" >"$include/changed"
  cmp -s "$include/changed" "$include/cusolverDn.h" || cp "$include/changed" "$include/cusolverDn.h"
  # The one function whose parameters changed.
  grep -q AS_IN_10_2 "$include/cublasLt.h" || cat >>"$include/cublasLt.h" <<'HEADER'

#ifndef AS_IN_10_2
#define AS_IN_10_2
inline cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* descriptor, cudaDataType type) {
  return cublasLtMatmulDescCreate(descriptor, CUBLAS_COMPUTE_32F, type);
}
#endif
HEADER
}

# Fills the given folder, once.
fetch_nano_stand_in() {
  local home=$1
  fetch_debian_toolkit bullseye "$home"
  fetch_dependency_sources "$home/../sources"
  fetch_from_conda_forge "$home/gcc" gxx_linux-64=7.5 sysroot_linux-64=2.17
  fetch_from_conda_forge "$home/cudnn" --no-deps cudnn=8.2.1
  fetch_from_conda_forge "$home/../cuda-10.2" cudatoolkit=10.2
  make_headers_claim_10_2 "$home/cuda" "$home/../cuda-10.2"
}

# Links each program's objects again, with the real libraries of 10.2, which lack whatever function is too new.
link_with_10_2() {
  local home=$1 build=$2 program objects archives
  local libraries=("$home"/../cuda-10.2/lib/lib{cudart,cublas,cublasLt,cufft,cusolver,nvrtc}.so "$home/cudnn/lib/libcudnn.so")
  mapfile -t archives < <(find "$build" -name '*.a')
  for program in "$build"/suites/CMakeFiles/cuconform-*.dir; do
    mapfile -t objects < <(find "$program" -name '*.o')
    "$home/gcc/bin/x86_64-conda-linux-gnu-g++" -o /dev/null "${objects[@]}" -Wl,--start-group "${archives[@]}" \
      -Wl,--end-group "${libraries[@]}" -Wl,--allow-shlib-undefined -lstdc++fs -pthread -ldl -lrt
    say "$(basename "$program" .dir) links with CUDA 10.2"
  done
}

compile_kernels_with_nvrtc_10_2() {
  local home=$1 build=$2
  local -x LD_LIBRARY_PATH=$home/../cuda-10.2/lib
  "$home/gcc/bin/x86_64-conda-linux-gnu-g++" -std=c++17 -isystem "$home/cuda/include" -o "$build/nvrtc_compile" \
    tests/portability/nvrtc_compile.cpp "$LD_LIBRARY_PATH/libnvrtc.so" -Wl,--allow-shlib-undefined
  tests/portability/kernels_through_nvrtc.sh "$build/nvrtc_compile"
}

# Builds the jetson-nano preset with the stand-in in the given folder, and runs what needs no GPU. The run fails if
# any suite program did not build. Further arguments go to CMake.
build_with_nano_stand_in() {
  local home=$1 build=build/nano-stand-in
  local compiler=$home/gcc/bin/x86_64-conda-linux-gnu-g++
  local -x NVIDIA_CUDNN=$home/cudnn LD_LIBRARY_PATH=$home/cuda/lib64:$home/cudnn/lib
  local -x CUCONFORM_PROFILE=$PWD/presets/profiles/build-host.json
  cmake --preset jetson-nano -B "$build" -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_CUDA_HOST_COMPILER="$compiler" \
    -DCMAKE_CUDA_COMPILER="$home/cuda/bin/nvcc" -DCUCONFORM_DEPENDENCY_SOURCES="$(realpath "$home/../sources")" "${@:2}"
  cmake --build "$build"
  ctest --test-dir "$build" --output-on-failure
  link_with_10_2 "$home" "$build"
  compile_kernels_with_nvrtc_10_2 "$home" "$build"
}
