#include <gmock/gmock.h>

#include <random>

#include "src/stack/json.hpp"
#include "src/verdict/compare/comparison_text.hpp"
#include "src/verdict/compare/matrix.hpp"
#include "tests/support/program.hpp"

namespace cuconform::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Edit = std::function<void(Result&)>;

Edit outcome(Outcome now) {
  return [=](Result& run) { run.cases[0].outcome = now; };
}
Edit speed(double rate) {
  return [=](Result& run) { run.cases[1].metrics["bytes_per_second"] = rate; };
}
Edit error(const std::string& code) {
  return [=](Result& run) { run.findings = {{code, Severity::kError, "It is broken"}}; };
}
Edit in_snapshot(const std::string& place, const std::string& value) {
  return [=](Result& run) {
    Json snapshot = *run.snapshot;
    snapshot[Json::json_pointer(place)] = value;
    run.snapshot = std::make_shared<const Json>(snapshot);
  };
}

class Compare : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return (folder.path() / name).string(); }

  std::string save(const std::string& file, const Edit& change) const {
    Result result;
    result.snapshot = std::make_shared<const Json>(read_json(test_file("diagnosis/snapshot_v1.json"), kMebibyte));
    result.cases = {{"a.sum", 0, Outcome::kPass}, {"a.copy", 0, Outcome::kPass}};
    result.cases[0].metrics = {{"error_ratio.sum", 0.05}};
    result.cases[1].metrics = {{"bytes_per_second", 1000}, {"spread", 0.01}};
    if (change) change(result);
    fs::create_directories(fs::path(at(file)).parent_path());
    write_file(at(file), json_text(result));
    return at(file);
  }

  std::string run(const std::string& name, const Edit& change = {}) const {
    save(name + "/result.json", change);
    return at(name);
  }

  static std::string output(int status, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "compare");
    const ProcessResult result = run_cuconform(arguments);
    EXPECT_EQ(result.code, status) << result.output;
    return result.output;
  }

  TemporaryFolder folder;
};

TEST_F(Compare, HealthyRunsAreClean) {
  EXPECT_EQ(output(0, {run("old"), run("new", speed(970)), run("newer") + "/result.json"}),
            "No regression in 2 runs\n");
}

TEST_F(Compare, NamesEachChangeAndFailsOnlyOnARegression) {
  struct Row {
    Edit before, now;
    int status;
    std::string text;
  };
  const Edit drift = [](Result& run) { run.cases[0].metrics["error_ratio.sum"] = 0.6; };
  for (const Row& row : std::vector<Row>{
           {{}, in_snapshot("/driver/version", "590.1"), 0, "Stack:\n    driver: 580.65.06 → 590.1"},
           {{}, in_snapshot("/host/environment/NVIDIA_TF32_OVERRIDE", "1"), 0, "NVIDIA_TF32_OVERRIDE: none → 1"},
           {{}, outcome(Outcome::kFail), 1, "New failures:\n    a.sum on GPU 0: pass → fail"},
           {{}, outcome(Outcome::kKnownDefect), 1, "New failures:\n    a.sum on GPU 0: pass → known-defect"},
           {{}, outcome(Outcome::kUnsupported), 1, "Stopped running:\n    a.sum on GPU 0: pass → unsupported"},
           {{}, [](Result& run) { run.cases.pop_back(); }, 1, "Stopped running:\n    a.copy on GPU 0: pass → not-run"},
           {{}, [](Result& run) { run.cases.push_back({"a.new"}); }, 1, "Its verdict is incomplete"},
           {{}, error("ecc-errors"), 1, "Problems:\n    ecc-errors: It is broken"},
           {{}, speed(940), 1, "Slower:\n    a.copy on GPU 0: -6.0%"},
           {{}, speed(1100), 0, "Faster:\n    a.copy on GPU 0: +10.0%"},
           {[](Result& run) { run.cases[1].metrics["spread"] = 0.1; }, speed(940), 0, "No regression"},
           {[](Result& run) { run.cases[1].metrics["noise"] = 0; }, speed(955), 1, "Slower"},
           {[](Result& run) { run.cases[1].metrics["noise"] = 0.3; }, speed(700), 0, "No regression"},
           {{}, drift, 0, "Accuracy drift:\n    a.sum on GPU 0: error ÷ bound 0.05 → 0.6"},
           {outcome(Outcome::kFail), {}, 0, "Fixed:\n    a.sum on GPU 0: fail → pass"},
           {outcome(Outcome::kFail), outcome(Outcome::kFail), 0, "new: fail, no worse than its baseline"},
       }) {
    EXPECT_THAT(output(row.status, {run("old", row.before), run("new", row.now)}), HasSubstr(row.text));
  }
  EXPECT_THAT(output(0, {run("old", [](Result& run) { run.seed = 2; }), run("new", drift)}), Not(HasSubstr("drift")));
}

TEST_F(Compare, MatrixJudgesEachCellByItsPinnedBaselineOrExpectedFinding) {
  write_file(at("matrix.json"), R"({"schema": 1, "cells": [{"name": "same"}, {"name": "slow"}, {"name": "unpinned"},
    {"name": "silent", "driver": "535", "toolkit": "12.10"}, {"name": "hopeless", "expects": "driver-too-old"},
    {"name": "other", "expects": "driver-too-old"}, {"name": "works", "expects": "driver-too-old"}]})");
  for (const std::string name : {"same", "slow", "silent"}) save("pinned/" + name + ".json", {});
  for (const auto& cell : std::map<std::string, Edit>{{"same", {}},
                                                      {"slow", speed(900)},
                                                      {"unpinned", outcome(Outcome::kFail)},
                                                      {"hopeless", error("driver-too-old")},
                                                      {"other", error("no-driver")},
                                                      {"works", {}}}) {
    run("runs/" + cell.first, cell.second);
  }
  const Json json = Json::parse(output(1, {"--matrix", at("matrix.json"), "--baselines", at("pinned"), at("runs"),
                                           "--json", "--markdown", at("grid.md"), "--html", at("grid.html")}));
  std::string red;
  for (const Json& cell : json["runs"]) red += cell["regression"] == true ? cell["name"].get<std::string>() + " " : "";
  EXPECT_EQ(red, "slow unpinned silent other works ");
  EXPECT_EQ(json["findings"].size(), 5U);
  EXPECT_THAT(read_file(at("grid.md"), kMebibyte), HasSubstr("| 535 | silent\\: missing |  |"));
  EXPECT_THAT(read_file(at("grid.html"), kMebibyte), HasSubstr("<td class=\"tile fail\"><div>silent: missing"));
}

TEST_F(Compare, FleetShowsOnlyItsOutliers) {
  std::mt19937 random(1);
  std::string nodes;
  for (int node = 0; node < 40; ++node) {
    nodes += "n" + std::to_string(node) + "\n";
    run("runs/n" + std::to_string(node), speed(990 + random() % 20));
  }
  write_file(at("nodes"), nodes);
  EXPECT_EQ(output(0, {"--nodes", at("nodes"), at("runs")}), "No regression in 40 runs\n");
  run("runs/n0", speed(930));
  run("runs/n1", in_snapshot("/driver/version", "535.1"));
  fs::remove_all(at("runs/n2"));
  EXPECT_THAT(
      output(1, {"--nodes", at("nodes"), at("runs")}),
      AllOf(HasSubstr("n0: regression\n  Slower"), HasSubstr("n1: pass\n  Stack:\n    driver: 580.65.06 → 535.1"),
            HasSubstr("n2: missing"), HasSubstr("Regression in 2 of 40")));
}

TEST_F(Compare, FleetDoesNotExcuseAFaultThatHalfOrAllOfItHas) {
  output(1, {"--fleet", run("a", outcome(Outcome::kFail)), run("b", outcome(Outcome::kFail))});
  EXPECT_THAT(output(1, {"--fleet", run("a", speed(500)), run("b")}), HasSubstr("a: regression"));
}

TEST_F(Compare, KeepsTextFromAMachineAsText) {
  const std::string markup = "<b>|[x](y)\n# \x1B";
  const std::vector<ComparedRun> runs = {
      {{markup, {}, {}, {}, markup, markup}, "fail", {{Change::kProblem, {1, {markup}}}}}};
  EXPECT_THAT(html_text(runs), AllOf(HasSubstr("&lt;b&gt;"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(markdown_text(runs),
              AllOf(HasSubstr(R"(\<b\>\|\[x\]\(y\) \#)"), Not(HasSubstr("<b>")), Not(HasSubstr("\x1B"))));
  EXPECT_THAT(terminal_text(runs), Not(HasSubstr("\x1B")));
}

TEST_F(Compare, RefusesBadUsage) {
  EXPECT_THAT(output(2, {run("old")}), HasSubstr("at least two"));
  EXPECT_THAT(output(2, {run("old"), at("typo")}), HasSubstr("typo"));
  write_file(at("matrix.json"), R"({"schema": 1, "cells": [{"name": "a", "expect": "no-gpu"}]})");
  EXPECT_THAT(output(2, {"--matrix", at("matrix.json"), at("old")}), HasSubstr("cell 1: unknown key 'expect'"));
}

TEST_F(Compare, ReadsOrRefusesAResultHoweverItIsDamaged) {
  const std::string whole = Json::parse(read_file(save("whole.json", {}), kMebibyte)).dump();
  std::mt19937 random(1);
  int refused = 0;
  for (int attempt = 0; attempt < 200; ++attempt) {
    std::string text = whole;
    text[random() % (attempt % 2 == 0 ? 300 : text.size())] = "019-.e\"{}[],: x"[random() % 15];
    write_file(at("damaged.json"), text);
    try {
      EXPECT_EQ(compare({{"cell", at("damaged.json"), at("whole.json")}}, Against::kOwnBaseline).size(), 1U);
    } catch (const InputError& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr("damaged.json"));
      ++refused;
    }
  }
  EXPECT_THAT(refused, AllOf(testing::Gt(0), testing::Lt(200)));
}

TEST(Matrix, OfTheNightlyIsValid) { EXPECT_FALSE(read_matrix(test_file("../.github/matrix.json")).empty()); }

}  // namespace
}  // namespace cuconform::test
