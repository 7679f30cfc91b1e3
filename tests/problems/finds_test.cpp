// The defect table against what real libraries and compilers did.

#include <gtest/gtest.h>

#include "src/base/lists.hpp"
#include "src/base/system/files.hpp"
#include "src/base/text.hpp"
#include "src/problems/defect.hpp"
#include "tests/support/program.hpp"

namespace cuconform {
namespace {

bool affects_the_reference_stack(const Defect& row) {
  const std::map<std::string, Version> versions = {{"compiler", {13, 0}},    {"cublas", {13, 1, 0}},
                                                   {"cudnn", {9, 14}},       {"cufft", {12, 0, 0}},
                                                   {"cusolver", {12, 0, 4}}, {"cusparse", {12, 6, 3}}};
  return versions.count(row.library) != 0 && row.affects(versions.at(row.library), {9, 0});
}

TEST(DefectTable, ExplainsEachFindAndNoNeighbourThatWasRight) {
  for (const std::string& line : split_lines(read_file(test::test_file("problems/finds.txt"), kMebibyte))) {
    if (starts_with(line, "#")) continue;
    const std::string symptom = line.substr(0, line.find(' '));
    const Problem problem = Problem::parse(line.substr(symptom.size() + 1));
    const Defect* row = first_of(all_defects(), [&](const Defect& each) {
      return affects_the_reference_stack(each) && each.is_triggered_by(problem) &&
             (symptom == "right" || each.has_symptom(Symptom::parse(symptom)));
    });
    EXPECT_EQ(row == nullptr, symptom == "right") << line << " " << (row != nullptr ? row->id : "");
  }
}

}  // namespace
}  // namespace cuconform
