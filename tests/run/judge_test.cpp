#include "src/results/judge.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "src/acceptance/draft.hpp"
#include "src/base/json.hpp"
#include "src/base/text.hpp"
#include "src/report/reports.hpp"
#include "tests/run/made_up_run.hpp"
#include "tests/support/program.hpp"

namespace cuconform::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Edit = std::function<void(Result&)>;
using Rows = std::vector<std::pair<Edit, std::string>>;

constexpr const char* kSum = "libraries.cublas.gemm.f32";
constexpr const char* kCopy = "performance.bandwidth.copy";
constexpr const char* kLaunch = "performance.bandwidth.launch";

// What the terminal says of the result once it is stored, read and judged. A second judging must change nothing.
std::string judged(Result result, const Edit& edit = {}) {
  if (edit) edit(result);
  result = Json(result).get<Result>();
  judge_result(result);
  const Json once = result;
  judge_result(result);
  EXPECT_EQ(Json(result), once);
  return terminal_text(result);
}

void expect_each_to_fail(const Result& good, const Rows& rows) {
  ASSERT_THAT(judged(good), HasSubstr("Verdict: pass"));
  for (const auto& [edit, reason] : rows) {
    EXPECT_THAT(judged(good, edit), AllOf(HasSubstr("Verdict: fail"), HasSubstr(reason)));
  }
}

Edit figure(const std::string& id, const std::string& metric, double value) {
  return [=](Result& run) { record_of(run, id).metrics[metric] = value; };
}

Edit without(const std::string& id, const std::vector<std::string>& metrics) {
  return [=](Result& run) {
    for (const std::string& metric : metrics) record_of(run, id).metrics.erase(metric);
  };
}

Edit outcome(const std::string& id, Outcome now) {
  return [=](Result& run) { record_of(run, id).outcome = now; };
}

Result released_run(const std::string& level) { return read_result(test_file("run/h100_v1/" + level + ".json")); }

TEST(Judge, PassesTheStoredRunsOfFormatVersionOneAsTheyAre) {
  for (const char* folder : {"run/h100_v1", "../results/reference"}) {
    for (const fs::directory_entry& file : fs::directory_iterator(test_file(folder))) {
      const Result stored = read_result(file.path());
      Result result = stored;
      EXPECT_EQ(judge_result(result), Verdict::kPass) << terminal_text(result);
      EXPECT_TRUE(Json(result) == Json(stored)) << file.path();
    }
  }
}

TEST(Judge, HoldsAnAcceptanceRunThatWasStoredWithoutItsPlanToTheListOfItsTime) {
  Result result = released_run("acceptance");
  EXPECT_EQ(waived_in(result).known_defects, 103);
  record_of(result, "performance.cublas.gemm_i8").outcome = Outcome::kWaived;
  record_of(result, "performance.cufft.c2c_f32_1024").metrics.erase("floor");
  record_of(result, "performance.cufft.c2c_f32_1024").metrics.erase("share_of_peak");
  record_of(result, "device.memory.copy_to_every_peer").id += "_or_not";
  remove_records(result, [](const CaseRecord& record) {
    return record.id == "device.execution.atomic_add" || record.group == "stress.burn_in";
  });
  EXPECT_EQ(judge_result(result), Verdict::kFail);
  EXPECT_THAT(
      terminal_text(result),
      AllOf(HasSubstr("device.execution on GPU 0 has 17 cases, and 18"), HasSubstr("stress.burn_in has 0 cases"),
            HasSubstr("device.memory on GPU 0 has other cases"), HasSubstr("FAILED performance.cublas.gemm_i8"),
            HasSubstr("has a floor, and the GPU's peak is not known")));
}

TEST(Judge, ExcusesOnlyWhatAWaiverNames) {
  const std::string defect = "libraries.cublas.gemm.defect";
  expect_each_to_fail(
      passing_acceptance_run(),
      {{outcome(kSum, Outcome::kFail), "The waiver of libraries.* excuses only known defects"},
       {outcome(kSum, Outcome::kWaived), "FAILED libraries.cublas.gemm.f32"},
       {outcome("device.memory.fill", Outcome::kWaived), "FAILED device.memory.fill"},
       {outcome(kSum, Outcome::kKnownDefect), "Recorded as known-defect, but it names no listed defect"},
       {[](Result& run) { record_of(run, "libraries.cublas.gemm.defect").defect = ""; },
        "names no row of the defect table"},
       {[](Result& run) { record_of(run, "libraries.cublas.gemm.defect").defect = "cusolver-lu-drops-nan"; },
        "is another library's"},
       {outcome(defect, Outcome::kFail), "FAILED " + defect},
       {outcome("device.memory.excused", Outcome::kBlocked), "1 blocked"},
       {[](Result& run) { run.started = "2027-04-01T00:00:00Z"; }, "Its waiver expired on 2027-03-31"}});
}

TEST(Judge, LeavesTheTotalsOfWhatWasWaivedBesideEachVerdict) {
  Result result = passing_acceptance_run();
  record_of(result, "device.memory.excused") = record_of(result, "device.memory.fill");
  for (const std::string& text : {terminal_text(result), html_text(result), junit_text(result)}) {
    EXPECT_THAT(text, HasSubstr("3 waived; waived: 2 known-defect, 1 fail"));
  }
  EXPECT_EQ(Json::parse(result_text(result))["waived"], Json({{"known_defects", 2}, {"failures", 1}}));
}

TEST(Judge, RefusesAPassBesideFiguresThatSayOtherwise) {
  expect_each_to_fail(passing_acceptance_run(),
                      {{figure(kSum, "error_ratio.sum", 1.001), "error_ratio.sum is 1.001, and must be from 0 to 1"},
                       {figure(kSum, "error_ratio.sum", -1), "error_ratio.sum is -1"},
                       {figure(kSum, "error_ratio.other", std::nan("")), "error_ratio.other is not finite"},
                       {figure(kCopy, "bytes_per_second", 0), "bytes_per_second is 0"},
                       {figure(kLaunch, "launches_per_second", HUGE_VAL), "launches_per_second is not finite"},
                       {figure(kCopy, "noise", HUGE_VAL), "noise is not finite"},
                       {figure(kCopy, "bytes_per_second", 5e11), "is 0.9, and its rate and peak give 0.5"},
                       {figure(kCopy, "peak", 0), "its rate and peak give inf"},
                       {figure(kCopy, "floor", 0.95), "it reaches 90.0% of the peak, and must reach 95.0%"},
                       {figure(kLaunch, "baseline", 2e5), "it reaches 50.0% of its baseline"},
                       {without(kCopy, {"bytes_per_second"}), "a share of the peak, and no rate"},
                       {figure("device.memory.fill", "gpu0.added.uncorrected_ecc", 1), "uncorrected_ecc is 1"}});
  for (const Edit& edit : {figure(kSum, "error_ratio.sum", 1), figure(kSum, "worst_input.0", HUGE_VAL),
                           figure(kCopy, "floor", 0.9), figure(kLaunch, "launches_per_second", 0.95e5)}) {
    EXPECT_THAT(judged(passing_acceptance_run(), edit), HasSubstr("Verdict: pass"));
  }
}

TEST(Judge, AppliesEachFloorAndBaselineOrSaysWhyItCannot) {
  const auto floor = [](const std::string& id) { return [=](Result& run) { run.profile.speed_floors[id] = 0.95; }; };
  expect_each_to_fail(
      passing_acceptance_run(),
      {{floor(kCopy), "copy on GPU 1 reaches 90.0% of the peak, and must reach 95.0%"},
       {floor(kLaunch), "launch on GPU 0 has a floor, and the GPU's peak is not known"},
       {floor(kSum), "f32 on GPU 0 has a floor, and gave no figure"},
       {floor("performance.bandwidth.other"), "other has a floor, and did not run at the level acceptance"},
       {[](Result& run) { run.profile.speed_baseline["performance.x.y"] = 1; }, "x.y has a baseline, and did not run"},
       {without(kLaunch, {"launches_per_second", "baseline"}), "has a baseline, and gave no figure"},
       {[](Result& run) { run.profile.expect["gpu_count"] = {"8", "8"}; }, "error profile-unmet"}});
}

TEST(Judge, AppliesOptionalFloorsWhereTheirCaseRanAndThePeakIsKnown) {
  Result good = passing_acceptance_run();
  good.profile.speed_floors_optional = true;
  good.profile.speed_floors.insert({{kLaunch, 0.5}, {"performance.bandwidth.of_another_level", 0.5}});
  expect_each_to_fail(good, {{[](Result& run) { run.profile.speed_floors[kCopy] = 0.95; }, "must reach 95.0%"},
                             {[](Result& run) { record_of(run, kCopy).metrics.clear(); }, "gave no figure"}});
}

TEST(Judge, TakesTheFloorsThatThePresetsOnceHadAsOptional) {
  Json stored = read_json(test_file("run/h100_v1/smoke.json"), kMebibyte);
  EXPECT_TRUE(stored["profile"].get<Profile>().speed_floors_optional);
  stored["profile"]["name"] = "a copy";
  EXPECT_FALSE(stored["profile"].get<Profile>().speed_floors_optional);
  EXPECT_THAT(judged(stored.get<Result>()), HasSubstr("Verdict: pass"));
  stored["profile"]["speed_floors"]["performance.cublas.gemm_f32"] = 0.7;
  EXPECT_THAT(judged(stored.get<Result>()), HasSubstr("gemm_f32 has a floor, and did not run at the level smoke"));
}

TEST(Judge, FailsARequiredSuiteThatDidNotRun) {
  Result good = released_run("smoke");
  good.profile.required_suites = {"cublas", "kernels"};
  const auto also = [](const std::string& suite) {
    return [=](Result& run) { run.profile.required_suites.push_back(suite); };
  };
  expect_each_to_fail(good,
                      {{also("tensorrt"), "tensorrt is required, and no case of it ran: TensorRT is not installed"},
                       {also("stress"), "stress is required, and no case of it ran: the level is smoke"}});
}

TEST(Judge, LeavesAFilteredRunIncompleteWhateverItsProfileAsksOfTheRest) {
  Result result = passing_acceptance_run();
  result.profile.required_suites = {"performance"};
  remove_records(result, [](const CaseRecord& record) { return record.id == kLaunch; });
  for (CaseRecord& record : result.cases) {
    if (record.id != kCopy) continue;
    record = {record.group, record.device, Outcome::kNotRun};
    record.group = record.id;
  }
  for (PlannedGroup& planned : result.plan) {
    if (planned.group == "performance.bandwidth") planned = {planned.group, planned.device, 0, digest_of({})};
  }
  EXPECT_THAT(judged(result), HasSubstr("Verdict: incomplete"));
}

TEST(Judge, ExcusesALibraryOnlyWhereItIsOptionalAndAbsent) {
  const auto install_tensorrt = [](Result& run) {
    edit_snapshot(run, [](Json& snapshot) {
      Json& library = snapshot["libraries"].back();
      ASSERT_EQ(library["name"], "tensorrt");
      library.update({{"header", "/usr/include/NvInfer.h"}, {"link_file", "/usr/lib/libnvinfer.so"}});
      library["loaded"]["probe"]["end"] = "ok";
      library["loaded"]["load_error"] = "libnvinfer.so.10: cannot open shared object file";
    });
  };
  const auto skip_cudnn = [](Outcome claimed) {
    return [=](Result& run) {
      run.profile.optional_libraries.emplace_back("cudnn");
      for (CaseRecord& record : run.cases) {
        if (record.group != "libraries.cudnn.convolution") continue;
        record.id = record.group;
        record.outcome = claimed;
      }
    };
  };
  expect_each_to_fail(released_run("smoke"),
                      {{install_tensorrt, "error library-missing"},
                       {[](Result& run) { run.profile.optional_libraries.clear(); }, "error library-missing"},
                       {skip_cudnn(Outcome::kUnsupported), "it needs no optional library that is absent"},
                       {skip_cudnn(Outcome::kPass), "it stands for a group that did not run"}});
}

TEST(Judge, AsksForCusparseOnlyWhereTheProfileAndTheSnapshotKnowOfIt) {
  const auto verdict = [](const Json& profile, bool lacks_its_header) {
    Result run = released_run("smoke");
    run.profile = profile.get<Profile>();
    edit_snapshot(run, [&](Json& snapshot) {
      Json& libraries = snapshot["libraries"];
      const auto is_cusparse = [](const Json& library) { return library["name"] == "cusparse"; };
      libraries.erase(std::remove_if(libraries.begin(), libraries.end(), is_cusparse), libraries.end());
      if (lacks_its_header) libraries.push_back({{"name", "cusparse"}, {"loaded", {{"path", "/libcusparse.so.12"}}}});
    });
    if (lacks_its_header)
      run.findings.push_back({"library-missing", Severity::kError, "No header", "", "", {"cusparse"}});
    return judge_result(run);
  };
  const Json released = {{"schema", 1}};
  const Json asking = {{"schema", 1}, {"cusparse_optional", false}};
  EXPECT_EQ(verdict(released, true), Verdict::kPass);
  EXPECT_EQ(verdict(asking, false), Verdict::kPass);
  EXPECT_EQ(verdict(asking, true), Verdict::kFail);
}

TEST(Judge, RefusesRecordsThatAreNotThoseOfOneWholeRun) {
  const auto removing = [](const std::function<bool(const CaseRecord&)>& unwanted) {
    return [=](Result& run) { remove_records(run, unwanted); };
  };
  const Edit cut_one_gpu = removing([](const CaseRecord& record) { return record.id == kSum && record.device == 1; });
  const Rows without_a_plan = {
      {removing([](const CaseRecord& record) { return record.device == 1; }), "GPU 1 has no records"},
      {cut_one_gpu, "libraries.cublas.gemm on GPU 1 lacks cases that GPU 0 has"},
      {[](Result& run) { run.cases.push_back(record_of(run, kSum)); }, "f32 on GPU 0 is recorded again"},
      {[](Result& run) { record_of(run, kSum).device = 2; }, "GPU 2 has records, and the snapshot has no such GPU"},
      {[](Result& run) { record_of(run, kSum).group = "device.memory"; }, "f32 is no case of device.memory"}};
  Result good = passing_acceptance_run();
  expect_each_to_fail(
      good, {{removing([](const CaseRecord& record) { return record.id == kSum; }), "has 2 cases, and 3 were planned"},
             {removing([](const CaseRecord& record) { return !record.device; }), "load was planned, and has no record"},
             {[](Result& run) { record_of(run, "libraries.cublas.load.loads", {}).id += "2"; }, "has other cases"},
             {[](Result& run) { run.plan.pop_back(); }, "bandwidth on GPU 1 was not planned"},
             {[](Result& run) { run.machine.gpus[1].uuid = "GPU-A"; }, "GPU 1 has the UUID of another"},
             {[](Result& run) { run.snapshot.reset(); }, "It has no snapshot"}});
  good.plan.clear();
  good.level = Level::kDefault;
  expect_each_to_fail(good, without_a_plan);
}

TEST(Judge, FindsTheErrorsOfTheSnapshotAgainAndDropsItsOwnStaleOnes) {
  const auto set = [](const std::string& place, const Json& value) {
    return
        [=](Result& run) { edit_snapshot(run, [&](Json& snapshot) { snapshot[Json::json_pointer(place)] = value; }); };
  };
  expect_each_to_fail(passing_acceptance_run(), {{set("/nvml/gpus/1/memory_repair_failed", true), "error ecc-errors"},
                                                 {set("/executions/1/run/end", "failed"), "error "}});
  const auto stale = [](Result& run) { run.findings = {{"profile-unmet", Severity::kError}}; };
  EXPECT_THAT(judged(passing_acceptance_run(), stale), HasSubstr("Verdict: pass"));
}

TEST(Judge, IsWhatReportAndProfileCallOnAStoredResult) {
  Result result = passing_acceptance_run();
  result.profile.expect["gpu_count"] = {"8", "8"};
  const TemporaryFolder folder;
  write_file(folder.path() / "result.json", result_text(result));
  const ProcessResult report = run_cuconform({"report", folder.path().string()});
  EXPECT_EQ(report.code, 1);
  EXPECT_THAT(report.output, AllOf(HasSubstr("profile-unmet"), HasSubstr("gpu_count is 2, and must be 8")));
  EXPECT_EQ(run_cuconform({"profile", folder.path().string()}).code, 1);
}

TEST(Draft, TakesBaselinesOnlyFromTheSpeedChecksOfARealRun) {
  const Result run = read_result(test_file("../results/reference/h100-cuda-13.0.json"));
  EXPECT_THAT(draft_profile(run).speed_baseline,
              AllOf(Not(testing::IsEmpty()), testing::Each(testing::Key(testing::StartsWith("performance.")))));
}

TEST(Draft, KeepsTheNarrowestWaiversThatItsRunNeededAndTheFloorsThatApplied) {
  Result run = passing_acceptance_run();
  std::vector<Waiver>& waivers = run.profile.waivers;
  for (const char* cases : {"libraries.cublas.gemm.defect", kSum, "performance.*"}) {
    waivers.insert(waivers.begin(), {cases, "more than is needed", {}, "2027-03-31"});
  }
  run.profile.speed_floors_optional = true;
  run.profile.speed_floors.insert({{kLaunch, 0.5}, {"performance.bandwidth.of_another_level", 0.5}});
  run.profile = draft_profile(run);
  EXPECT_THAT(waivers, ElementsAre(testing::Field(&Waiver::cases, "device.memory.excused"),
                                   testing::Field(&Waiver::cases, "libraries.*")));
  EXPECT_THAT(run.profile.speed_floors, ElementsAre(testing::Key(kCopy)));
  EXPECT_THAT(commented_text(run.profile), Not(HasSubstr("\"speed_floors_optional\": true")));
  expect_each_to_fail(run, {{outcome("libraries.cublas.gemm.defect", Outcome::kFail), "excuses only known defects"}});
}

}  // namespace
}  // namespace cuconform::test
