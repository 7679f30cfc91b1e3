# Each dependency is the machine's own copy where that is new enough, and a pinned download otherwise.
# To build offline, unpack each archive into DIR/NAME and set CUCONFORM_DEPENDENCY_SOURCES to DIR.
include(FetchContent)
set(CUCONFORM_DEPENDENCY_SOURCES "" CACHE PATH "Folder of unpacked dependencies, used instead of any other copy")
find_package(Threads REQUIRED)

# Defines TARGET. A HEADER_ONLY download is used without its own CMake files, some of which CMake 4 refuses.
macro(cuconform_dependency name version target)
  cmake_parse_arguments(dependency HEADER_ONLY "URL;SHA256" "" ${ARGN})
  if(CUCONFORM_DEPENDENCY_SOURCES)
    string(TOUPPER ${name} upper_name)
    set(FETCHCONTENT_SOURCE_DIR_${upper_name} "${CUCONFORM_DEPENDENCY_SOURCES}/${name}")
  elseif(NOT CUCONFORM_STANDALONE) # a distribution's copies are shared libraries
    find_package(${name} ${version} CONFIG QUIET)
  endif()
  if(TARGET ${target})
    message(STATUS "Using this machine's ${name} ${${name}_VERSION}")
  elseif(dependency_HEADER_ONLY)
    FetchContent_Declare(${name} URL ${dependency_URL} URL_HASH SHA256=${dependency_SHA256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    FetchContent_GetProperties(${name} SOURCE_DIR dependency_source)
    add_library(downloaded_${name} INTERFACE)
    target_include_directories(downloaded_${name} SYSTEM INTERFACE "${dependency_source}/include")
    add_library(${target} ALIAS downloaded_${name})
  else()
    FetchContent_Declare(${name} URL ${dependency_URL} URL_HASH SHA256=${dependency_SHA256} SYSTEM)
    FetchContent_MakeAvailable(${name})
    # Only what a program links is built.
    FetchContent_GetProperties(${name} SOURCE_DIR dependency_source)
    set_property(DIRECTORY "${dependency_source}" PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
endmacro()

block()
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(INSTALL_GTEST OFF)
  set(FMT_INSTALL OFF)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)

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
endblock()
