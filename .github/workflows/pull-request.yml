name: Checks without a GPU

on:
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test -DCUCONFORM_WARNINGS_AS_ERRORS=ON

  build-host:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-cudnn-devel-ubuntu24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/run build-host -DCUCONFORM_WARNINGS_AS_ERRORS=ON
      - run: scripts/must-pass --check
      - run: tests/installed_suite.sh

  msvc:
    runs-on: windows-2022
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts\test.cmd
        shell: cmd
