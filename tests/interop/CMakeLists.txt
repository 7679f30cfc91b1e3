cuconform_test_program(interop cuconform_harness)
target_compile_definitions(interop_tests PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}")
