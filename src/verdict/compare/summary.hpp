#pragma once

// As much of a result as a comparison needs, in a few bytes to a case, so that hundreds fit in memory.

#include <map>
#include <string>
#include <vector>

#include "src/verdict/result.hpp"

namespace cuconform {

// A case on one GPU. The runs of one comparison number them alike.
using CaseNumber = uint32_t;

struct CaseSummary {
  CaseNumber number = 0;
  Outcome outcome = Outcome::kNotRun;
  float error_ratio = 0;
};

// Between machines, and for a figure that does not say how steady it is.
constexpr double kLeastSpeedChange = 0.05;

struct Speed {
  double rate = 0;
  double tolerance = 0;  // the share by which a healthy run may differ
};

struct RunSummary {
  Verdict verdict = Verdict::kIncomplete;
  uint32_t seed = 0;
  std::map<std::string, std::string> stack;
  std::vector<Finding> errors;     // the root cause first
  std::vector<CaseSummary> cases;  // by number
  std::map<CaseNumber, Speed> speeds;
};

struct Summaries {
  std::vector<RunSummary> runs;
  std::vector<std::string> titles;  // of the cases, by number
};

// Reads on several cores. Throws InputError, which names the file.
Summaries summarise(const std::vector<fs::path>& result_files);

}  // namespace cuconform
