cuconform_test_program(speed cuconform_harness)
target_sources(speed_tests PRIVATE "${PROJECT_SOURCE_DIR}/suites/stress/known_answers.cpp")

add_library(mock_nvml MODULE mock_nvml.cpp)
set_target_properties(mock_nvml PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
add_executable(mock_benchmarks mock_benchmarks.cpp)
target_link_libraries(mock_benchmarks PRIVATE cuconform_harness)
add_dependencies(speed_tests mock_nvml mock_benchmarks)
target_compile_definitions(speed_tests PRIVATE
  MOCK_NVML="$<TARGET_FILE:mock_nvml>" MOCK_BENCHMARKS="$<TARGET_FILE:mock_benchmarks>")
