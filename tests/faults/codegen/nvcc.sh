#!/usr/bin/env bash
# Stands in for $REAL_NVCC, and first applies the sed script $NVCC_FAULT to the sources in the folder of each input.
# It leaves alone all but the suites' temporary folders.
for argument; do
  [[ -f $argument && $argument =~ /cuconform-[0-9a-f]{16}/.*\.(cu|cpp)$ ]] || continue
  find "$(dirname "$argument")" -maxdepth 1 -type f \( -name '*.cu' -o -name '*.cuh' -o -name '*.cpp' \) \
    -exec sed -i -f "$NVCC_FAULT" {} +
done
exec "$REAL_NVCC" "$@"
