// NVTX and CUPTI. Either may be missing from a toolkit, so only programs that are built at test time use them.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "fixtures/harness/cases.hpp"
#include "fixtures/harness/gpu/device.hpp"
#include "fixtures/harness/running_case.hpp"
#include "fixtures/harness/toolkit.hpp"
#include "src/stack/probes/machine.hpp"
#include "src/stack/text.hpp"
#include "suites/toolchain/embedded_sources.hpp"

namespace cuconform {
namespace {

// The statuses by which CUPTI says that it may not trace here, from cupti_result.h. Any other is a failure.
struct Refusal {
  const char* status;
  const char* needs;
  const char* fix;
};
constexpr Refusal kRefusals[] = {
    {"INSUFFICIENT_PRIVILEGES", "permission to profile",
     "Run as root, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0. A container needs "
     "CAP_SYS_ADMIN."},
    {"VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES", "the hypervisor's permission to profile",
     "Enable profiling for this virtual GPU on its host."},
    {"VIRTUALIZED_DEVICE_NOT_SUPPORTED", "a GPU that is not virtual", "Profile on a physical GPU."},
    {"MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED", "a process with no other profiler", "Run outside Nsight and cuda-gdb."},
    {"CONFIDENTIAL_COMPUTING_NOT_SUPPORTED", "a GPU outside confidential computing", "Profile with that mode off."},
    {"CMP_DEVICE_NOT_SUPPORTED", "a GPU that is no mining processor", "Profile on another GPU."},
    {"MIG_DEVICE_NOT_SUPPORTED", "a GPU that is no MIG instance", "Profile with MIG off."},
    {"SLI_DEVICE_NOT_SUPPORTED", "a GPU outside SLI", "Profile with SLI off."},
    {"WSL_DEVICE_NOT_SUPPORTED", "a GPU outside WSL", "Use a newer driver and toolkit, or profile outside WSL."},
};

void cannot_profile(const std::string& needs, const std::string& evidence, const std::string& fix) {
  note_finding({"profiling-unavailable", Severity::kWarning, "Profiling needs " + needs, evidence, fix});
  require(false, needs);
}

std::string build(const Workshop& workshop, const std::string& source, const Words& flags) {
  Workshop::nvcc(Words{write_sources(workshop, {source}), "-o", workshop.path("program")} + flags);
  return workshop.path("program");
}

std::string run_nvtx_ranges(int capability, const Words& arguments) {
  if (!has_header("nvtx3/nvToolsExt.h")) {
    cannot_profile("NVTX", "The toolkit has no nvtx3/nvToolsExt.h",
                   "Install the toolkit's cuda-nvtx package; conda's is cuda-nvtx-dev.");
  }
  const Workshop workshop;
  const Words flags = architecture_flags(capability) + (kOnWindows ? Words() : Words{"-ldl"});
  return output_of(Words{build(workshop, "nvtx_ranges.cu", flags)} + arguments);
}

std::string run_cupti_trace(int capability, const Words& arguments) {
  // NVIDIA's installers may keep it apart, where neither nvcc nor the loader looks.
  const fs::path extras = fs::path(toolkit().ptxas).parent_path().parent_path() / "extras" / "CUPTI";
  const Words folders = as_text(matching({extras}, {"lib64"}));
  Words flags;
  if (is_folder(extras / "include")) flags = {"-I", (extras / "include").string()};
  if (!folders.empty()) flags = flags + Words{"-L", folders[0]};
  if (!has_header("cupti.h") && !is_file(extras / "include" / "cupti.h")) {
    cannot_profile("CUPTI", "cupti.h is neither among the toolkit's headers nor in its extras/CUPTI",
                   "Install the toolkit's cuda-cupti-dev package; Debian's is libcupti-dev.");
  }
  const Workshop workshop;
  const std::string program =
      build(workshop, "cupti_trace.cu", flags + architecture_flags(capability) + Words{"-lcupti"});
  return trim(output_of(Words{program} + arguments, loader_environment(folders)));
}

void end_if_refused(const std::string& output) {
  for (const Refusal& refusal : kRefusals) {
    const std::string status = std::string("CUPTI_ERROR_") + refusal.status;
    if (contains(output, "refused " + status)) cannot_profile(refusal.needs, "CUPTI returned " + status, refusal.fix);
  }
}

CONFORMANCE_CASE("toolchain.builds.profiling", nvtx, Traits().without_gpu()) {
  EXPECT_EQ(run_nvtx_ranges(capability_to_build_for(), {}), "cudaSuccess 0");
}

CONFORMANCE_CASE("toolchain.builds.profiling", cupti, Traits().without_gpu()) {
  const std::string output = run_cupti_trace(capability_to_build_for(), {});
  note_detail("CUPTI's interface has " + output);
  EXPECT_GT(version_after(output, "version ")[0], 0) << output;
}

CONFORMANCE_CASE("toolchain.profiling", nvtx_ranges_surround_a_kernel, gpu_in_child()) {
  EXPECT_EQ(run_nvtx_ranges(capability(), {std::to_string(device_index())}), "cudaSuccess 42");
}

CONFORMANCE_CASE("toolchain.profiling", cupti_records_a_kernel, gpu_in_child()) {
  if (nvcc_target(capability()) != capability()) {
    cannot_profile("a CUPTI that knows this GPU",
                   fmt::format("CUDA {} has no sm_{}", toolkit().version.text(), capability()), "Use a newer toolkit.");
  }
  const std::string output = run_cupti_trace(capability(), {std::to_string(device_index())});
  end_if_refused(output);
  const std::string record = "kernel traced_kernel 3 96 ";
  ASSERT_TRUE(starts_with(output, record) && split_lines(output).size() == 1)
      << "one record of 3 blocks of 96 threads was due, and the program printed: " << output;
  const double nanoseconds = std::stod(output.substr(record.size()));
  note_metric("kernel_nanoseconds", nanoseconds);
  EXPECT_GT(nanoseconds, 0);
}

}  // namespace
}  // namespace cuconform
