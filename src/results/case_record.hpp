#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/base/version.hpp"

namespace cuconform {

enum class Outcome { kPass, kFail, kBlocked, kUnsupported, kKnownDefect, kWaived, kNotRun };

std::string name(Outcome outcome);
Outcome outcome_named(const std::string& word);

// Starts each metric that is an error divided by its bound.
constexpr std::string_view kErrorRatioPrefix = "error_ratio.";

// A speed figure with no `noise` repeats within this share, so a loss of 5% stands out.
constexpr double kSteadyTolerance = 0.03;

// Readings over time, by name, all of one length. "seconds" has the times.
using Series = std::map<std::string, std::vector<double>>;

struct CaseRecord {
  std::string id;  // a group's name where the group's cases could not be listed
  std::optional<int> device;
  Outcome outcome = Outcome::kNotRun;
  std::string message;
  std::string finding;   // the code of the finding that blocked it
  std::string routine;   // the library routine under test
  std::string fixed_in;  // for a known defect
  std::string rerun;     // for a failure or a speed check
  std::map<std::string, double> metrics;
  double seconds = 0;
  std::string group;
  std::string waiver;  // its reason and its end
  Series series;
  std::string need;  // for an unsupported case, the id of a row of needs.json
  // For a case of problems that went wrong.
  std::string problem;  // shrunk, where there was time for that
  std::string symptom;
  std::string defect;      // the id of the row that matched
  std::string recurrence;  // "exact" if it repeats bit for bit, "varies" if not, "sometimes" if it comes and goes
  std::string reproducer;  // its file, in the run's folder
  // Each that failed, as it was drawn, where a case of the search ran all of its problems. A waiver may name them.
  std::vector<std::string> failed_problems;
};

// What a speed check measured, per second. No value for any other case.
std::optional<double> timed_rate(const CaseRecord& record);

// The same, with 0 for no value.
double rate_of(const CaseRecord& record);
double largest_error_ratio(const CaseRecord& record);

// A shared library that a suite program really loaded.
struct LoadedLibrary {
  std::string name;
  std::string path;
  Version version;
};

void to_json(nlohmann::json& json, const CaseRecord& record);
void from_json(const nlohmann::json& json, CaseRecord& record);
void to_json(nlohmann::json& json, const LoadedLibrary& library);
void from_json(const nlohmann::json& json, LoadedLibrary& library);

}  // namespace cuconform
