#include "tests/compare/made_runs.hpp"

namespace cuconform::test {
namespace {

Edit stack(const std::string& driver, const std::string& toolkit) {
  return both(in_snapshot("/driver/version", driver), in_snapshot("/toolkit/version", toolkit));
}

void wrong_sum(Result& run) {
  run.cases[0].outcome = Outcome::kFail;
  run.cases[0].message = "expected 3, got 4";
  run.cases[0].rerun = "suite --gtest_filter=a.sum";
}

class SharedChange : public Compare {
 protected:
  // Two drivers by two toolkits, and a twin of the last. Those whose letter is in `changed` get the edit.
  std::vector<std::string> matrix(const std::string& changed, const Edit& change) const {
    const std::map<char, Edit> cells = {{'a', stack("580.65.06", "13.0.88")},
                                        {'b', stack("580.82.07", "12.9.86")},
                                        {'c', stack("590.44.01", "13.0.88")},
                                        {'d', stack("590.44.01", "12.9.86")},
                                        {'e', stack("590.44.01", "12.9.86")}};
    std::vector<std::string> arguments = {run("old")};
    for (const auto& [letter, on] : cells)
      arguments.push_back(run({letter}, changed.find(letter) == std::string::npos ? on : both(on, change)));
    return arguments;
  }

  Json shared(const std::string& changed, const Edit& change) const {
    std::vector<std::string> arguments = matrix(changed, change);
    arguments.emplace_back("--json");
    return Json::parse(output(1, arguments))["shared"];
  }
};

TEST_F(SharedChange, NamesWhatItsRunsHaveInCommon) {
  for (const auto& [changed, ending] :
       std::map<std::string, std::string>{{"ab", "all on driver 580\n"},
                                          {"ac", "all on toolkit 13\n"},
                                          {"de", "all on driver 590.44.01, toolkit 12.9.86, "},
                                          {"cd", " (runs alike that lack it: 1)\n"}}) {
    const std::string text = output(1, matrix(changed, wrong_sum));
    EXPECT_THAT(text.substr(0, text.find('\n') + 1), AllOf(testing::StartsWith("The same in "), HasSubstr(ending)));
  }
  EXPECT_EQ(shared("de", wrong_sum)[0]["alike_without"], 0);
}

TEST_F(SharedChange, IsARegressionOfSeveralRuns) {
  EXPECT_EQ(shared("a", wrong_sum), Json::array());
  const Json slower = shared("ab", speed(800));
  ASSERT_EQ(slower.size(), 1U);
  EXPECT_EQ(slower[0]["runs"], Json({at("a"), at("b")}));
  EXPECT_EQ(slower[0]["slower"]["lines"], Json({"a.copy"}));
  EXPECT_EQ(shared("cde", error("ecc-errors"))[0]["traits"], Json({"driver 590"}));
  EXPECT_THAT(output(0, matrix("ab", speed(1200))), Not(HasSubstr("The same in")));
}

TEST_F(SharedChange, HasItsMessageAndCommandOnce) {
  const std::string text = output(1, matrix("ab", wrong_sum));
  EXPECT_THAT(text,
              HasSubstr("a.sum: pass → fail\n      expected 3, got 4\n      Rerun: suite --gtest_filter=a.sum\n"));
  EXPECT_EQ(text.find("got 4"), text.rfind("got 4"));
}

TEST_F(Compare, AChangeHasItsMessageItsCommandAndALinkToItsReport) {
  const std::string odd = "new (#1)";
  const std::vector<std::string> runs = {run("old"),       run(odd, wrong_sum), "--html",
                                         at("old/a.html"), "--markdown",        at("a.md")};
  EXPECT_THAT(output(1, runs), AllOf(HasSubstr("got 4\n      Rerun: suite"), Not(HasSubstr("Report:"))));
  write_file(at(odd + "/report.html"), "");
  EXPECT_THAT(output(1, runs), HasSubstr("Report: "));
  EXPECT_THAT(read_file(at("old/a.html"), kMebibyte),
              AllOf(HasSubstr("got 4\nRerun: suite"), HasSubstr("href=\"../new%20%28%231%29/report.html\"")));
  EXPECT_THAT(read_file(at("a.md"), kMebibyte), HasSubstr("[Report](new%20%28%231%29/report.html)"));
  EXPECT_EQ(Json::parse(output(1, {at("old"), at(odd), "--json"}))["runs"][0]["new_failures"]["details"][0]["rerun"],
            "suite --gtest_filter=a.sum");
}

TEST_F(Compare, FiguresHaveUnits) {
  for (const auto& [metric, before, text] : std::vector<std::tuple<std::string, double, std::string>>{
           {"bytes_per_second", 3e12, "-50.0%, 3000 GB/s → 1500 GB/s"},
           {"operations_per_second", 7e14, "-50.0%, 700 TFLOP/s → 350 TFLOP/s"},
           {"launches_per_second", 4e5, "-50.0%, 2.5 µs → 5 µs"}}) {
    const auto rate = [name = metric](double value) -> Edit {
      return [=](Result& run) { run.cases[1].metrics = {{name, value}}; };
    };
    EXPECT_THAT(output(1, {run("old", rate(before)), run("new", rate(before / 2))}), HasSubstr(text));
  }
}

TEST_F(Compare, ThePaceOfTheCompilersSearchIsNoSpeed) {
  const auto pace = [](double value) -> Edit {
    return [=](Result& run) { run.cases[1].metrics = {{"expressions_per_second", value}}; };
  };
  EXPECT_THAT(output(0, {run("old", pace(2000)), run("new", pace(1000))}), Not(HasSubstr("-50.0%")));
}

TEST_F(Compare, ARunThatIsMissingIsCalledSo) {
  fs::create_directories(at("gone"));
  EXPECT_THAT(output(1, {run("old"), run("new"), at("gone")}), testing::EndsWith("\n1 of 2 runs is missing\n"));
  EXPECT_THAT(output(1, {run("old"), run("new", wrong_sum), at("gone")}),
              testing::EndsWith("Regression in 1 of 2 runs, and 1 is missing\n"));
  EXPECT_THAT(output(1, {at("old"), at("gone"), "--json"}),
              AllOf(HasSubstr(" is missing"), Not(HasSubstr("regressed"))));
}

}  // namespace
}  // namespace cuconform::test
