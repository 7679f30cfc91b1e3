// search as a user calls it, and the presets' sample of it.

#include <gmock/gmock.h>

#include "src/base/json.hpp"
#include "src/base/text.hpp"
#include "src/run/search_round.hpp"
#include "tests/replay/mock_package.hpp"

namespace cuconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Search : public MockPackage {
 protected:
  // On a busy or emulated machine a short search may be over once its program has started, so it then gets more time.
  ProcessResult search(const std::string& seed = "7") const {
    constexpr double kEnoughProblems = 30;
    ProcessResult ended;
    for (const char* minutes : {"0.05", "0.4"}) {
      ended = call({"search", "--results", at("run"), "--library", "cufft", "--minutes", minutes, "--seed", seed});
      double checked = 0;
      for (CaseRecord record : read_result(at("run/result.json")).cases)
        checked += record.metrics["problems"] + record.metrics["failed"];
      if (checked >= kEnoughProblems) break;
    }
    return ended;
  }

  std::vector<CaseRecord> records(Outcome outcome) const {
    std::vector<CaseRecord> found;
    for (const CaseRecord& record : read_result(at("run/result.json")).cases) {
      if (record.outcome == outcome) found.push_back(record);
    }
    return found;
  }

  // Of one case, from its program.
  CaseRecord sampled(const std::string& name) {
    variables_["MOCK_SAMPLE"] = variables_["CUCONFORM_SUPERVISED"] = "yes";
    variables_["CUCONFORM_PROFILE"] = at("profile.json");
    const std::string output = call({"--gtest_filter=libraries.cufft.search." + name}, "cuconform-cufft").output;
    const size_t start = output.find("{\"case\":");
    return Json::parse(output.substr(start, output.find('\n', start) - start)).at("case").get<CaseRecord>();
  }
};

TEST_F(Search, PassesASoundLibraryAndSaysHowMuchItChecked) {
  const ProcessResult ended = search();
  EXPECT_EQ(ended.code, 0) << ended.output;
  EXPECT_THAT(ended.output, AllOf(HasSubstr("with seed 7"), HasSubstr("problems were right, 0 found")));
  EXPECT_EQ(first_case().id, "search.cufft.problems");
  EXPECT_GT(first_case().metrics.at("problems"), 0);
  EXPECT_EQ(call({"report", at("run")}).code, 0);
}

TEST_F(Search, MakesOneShrunkFindOfEachCauseWhateverItCosts) {
  for (const char* symptom : {"wrong-values:inaccurate@x", "lost-context:cudaErrorIllegalAddress", "signal:11"}) {
    plant("cufft.r2c nx>2 type=f32", symptom);
    const ProcessResult ended = search();
    EXPECT_EQ(ended.code, 1) << ended.output;
    const std::vector<CaseRecord> finds = records(Outcome::kFail);
    ASSERT_EQ(finds.size(), 1U) << ended.output;
    EXPECT_THAT(finds[0].id, StartsWith("search.cufft.r2c_"));
    EXPECT_EQ(finds[0].problem, "cufft.r2c nx=3");
    EXPECT_EQ(finds[0].symptom, symptom);
    EXPECT_THAT(finds[0].rerun, HasSubstr("replay 'cufft.r2c nx=3'"));
    EXPECT_THAT(text_of(finds[0].reproducer), HasSubstr("cufftExecR2C"));
  }
}

TEST_F(Search, AFindKeepsItsIdUnderAnotherSeedAndCanBeWaivedAlone) {
  plant("cufft.r2c nx>2", "wrong-values:inaccurate@x");
  search();
  const Json waiver = {{"cases", records(Outcome::kFail).at(0).id}, {"reason", "reported"}, {"expires", "2999-01-01"}};
  write_file(at("profile.json"), Json({{"schema", 1}, {"name", "mock"}, {"waivers", {waiver}}}).dump());
  variables_["MOCK_OTHER_WHEN"] = "cufft.c2r nx>2";
  variables_["MOCK_OTHER_SYMPTOM"] = "changed-input@x";
  EXPECT_EQ(search("8").code, 1);
  EXPECT_EQ(records(Outcome::kWaived).size(), 1U);
  ASSERT_EQ(records(Outcome::kFail).size(), 1U);
  EXPECT_EQ(records(Outcome::kFail)[0].problem, "cufft.c2r nx=3");
}

TEST_F(Search, DoesNotPassWhatItCouldNotSearch) {
  EXPECT_EQ(call({"search", "--results", at("run"), "--library", "cublas"}).code, 1);
  EXPECT_EQ(first_case().finding, "suite-not-built");
  for (const Texts& bad :
       {Texts{"--minutes", "0"}, Texts{"--minutes", "long"}, Texts{"--library", "curand"}, Texts{"--seed", "x"}}) {
    const ProcessResult ended = call({"search", bad[0], bad[1]});
    EXPECT_EQ(ended.code, 2);
    EXPECT_THAT(ended.output, HasSubstr(bad[0].substr(2)));
  }
}

TEST_F(Search, LeavesOutAttentionThatTheStackLacksUnlessItIsAskedFor) {
  const auto cases_of_attention = [&](const std::string& need, const std::string& library) {
    const event::Searched lacks = {{{kLacksPrefix + need, 1}}};
    write_file(at("bin/cuconform-attention"), "#!/bin/sh\necho " + shell_quote(kEventMark + event_line(lacks)) + "\n");
    fs::permissions(at("bin/cuconform-attention"), fs::perms::owner_all);
    call({"search", "--results", at("run"), "--library", library, "--minutes", "0.01"});
    Texts messages;
    for (const CaseRecord& record : records(Outcome::kNotRun)) messages.push_back(record.id + ": " + record.message);
    return messages;
  };
  const auto is_not_run = testing::ElementsAre(StartsWith("search.attention.problems: Needs "));
  EXPECT_THAT(cases_of_attention("attention", "attention"), is_not_run);
  EXPECT_THAT(cases_of_attention("cudnn-frontend", "cudnn"), testing::IsEmpty());
  EXPECT_THAT(read_result(at("run/result.json")).not_tested, testing::Contains(HasSubstr("cudnn-frontend")));
  write_file(at("profile.json"), R"({"schema": 1, "attention_optional": false})");
  EXPECT_THAT(cases_of_attention("cudnn-frontend", "cudnn"), is_not_run);
  EXPECT_THAT(cases_of_attention("attention", "cudnn"), testing::IsEmpty());
}

TEST_F(Search, ASampleHasTheSameProblemsUnderEverySeedAndListsEachFind) {
  EXPECT_EQ(sampled("pairs_r2c").outcome, Outcome::kPass);
  plant("cufft.r2c type=f64 plan=make_many64", "wrong-values:inaccurate@x");
  const CaseRecord failed = sampled("pairs_r2c");
  variables_["CUCONFORM_SEED"] = "5";
  EXPECT_EQ(sampled("pairs_r2c").failed_problems, failed.failed_problems);
  EXPECT_EQ(failed.outcome, Outcome::kFail);
  EXPECT_FALSE(failed.failed_problems.empty());
  plant("cufft.r2c type=f64 plan=make_many64", "lost-context:cudaErrorIllegalAddress");
  EXPECT_EQ(sampled("pairs_r2c").outcome, Outcome::kFail);
  EXPECT_TRUE(sampled("pairs_r2c").failed_problems.empty()) << "the rest did not run";
}

TEST_F(Search, ASurveyVerifiesEachChoiceOnce) { EXPECT_EQ(sampled("real_calls").metrics.at("problems"), 2); }

}  // namespace
}  // namespace cuconform
