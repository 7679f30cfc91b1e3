// Deep-learning code generation for TensorRT.

#include <fmt/core.h>

#include "fixtures/harness/cases.hpp"
#include "suites/toolchain/network_program.hpp"

namespace cuconform {
namespace {

NetworkProgram program_in(Type type) {
  const Json& libraries = toolchain().at("libraries");
  require(libraries.contains("tensorrt"), "TensorRT's header and library");
  require(libraries.at("tensorrt").at("version").get<Version>() >= Version{8}, "TensorRT 8");
  return {"tensorrt", type};
}

CONFORMANCE_CASE("libraries.tensorrt.load", network_builds_and_version_fits_the_header,
                 Traits().smoke().without_gpu()) {
  program_in(Type::kF32).expect_it_loads_the_library();
}

void matches_in(Type type) {
  require(gpu_has_type(capability(), type), fmt::format("a GPU with {} arithmetic", name(type)));
  program_in(type).expect_it_matches_the_cpu();
}

const CaseTable kTypes([] {
  for (const Type type : {Type::kF32, Type::kF16, Type::kI8}) {
    add_case("libraries.tensorrt.network", name(type), [type] { matches_in(type); }, gpu_in_child());
  }
});

}  // namespace
}  // namespace cuconform
