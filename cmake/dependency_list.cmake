# Each with its oldest usable version, its target and its pinned archive.
cuconform_dependency(nlohmann_json 3.10 nlohmann_json::nlohmann_json HEADER_ONLY
  URL https://github.com/nlohmann/json/archive/v3.11.2.tar.gz
  SHA256 d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273)
cuconform_dependency(CLI11 2.1 CLI11::CLI11 HEADER_ONLY
  URL https://github.com/CLIUtils/CLI11/archive/v2.1.2.tar.gz
  SHA256 26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb)
cuconform_dependency(fmt 8.0 fmt::fmt
  URL https://github.com/fmtlib/fmt/archive/9.1.0.tar.gz
  SHA256 5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2)
cuconform_dependency(GTest 1.12 GTest::gmock
  URL https://github.com/google/googletest/archive/release-1.12.1.tar.gz
  SHA256 81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2)
cuconform_dependency(benchmark 1.7 benchmark::benchmark
  URL https://github.com/google/benchmark/archive/v1.7.1.tar.gz
  SHA256 6430e4092653380d9dc4ccb45a1e2dc9259d581f4866dc0759713126056bc1d7)
