#include "src/results/case_record.hpp"

#include <cmath>
#include <limits>
#include <tuple>

#include "src/base/json.hpp"
#include "src/base/text.hpp"
#include "src/results/same_record.hpp"

namespace cuconform {
namespace {

const std::vector<std::string> kOutcomeNames = {"pass",         "fail",   "blocked", "unsupported",
                                                "known-defect", "waived", "not-run"};

// Left out of the JSON where empty, as most are for nearly every case.
const std::map<std::string, std::string CaseRecord::*> kTexts = {
    {"group", &CaseRecord::group},          {"message", &CaseRecord::message},
    {"finding", &CaseRecord::finding},      {"routine", &CaseRecord::routine},
    {"fixed_in", &CaseRecord::fixed_in},    {"rerun", &CaseRecord::rerun},
    {"waiver", &CaseRecord::waiver},        {"need", &CaseRecord::need},
    {"problem", &CaseRecord::problem},      {"symptom", &CaseRecord::symptom},
    {"defect", &CaseRecord::defect},        {"recurrence", &CaseRecord::recurrence},
    {"reproducer", &CaseRecord::reproducer}};

// A field that is added to the record and not here does not compile.
auto fields_of(const CaseRecord& record) {
  const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t] = record;
  return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t);
}

}  // namespace

std::string name(Outcome outcome) { return kOutcomeNames.at(static_cast<size_t>(outcome)); }

Outcome outcome_named(const std::string& word) {
  return static_cast<Outcome>(index_of(kOutcomeNames, word, "outcome"));
}

std::optional<double> timed_rate(const CaseRecord& record) {
  // The pace of the compiler's search is the host's, and varies with the groups that run beside it.
  constexpr std::string_view kPaceOfSearch = "expressions_per_second";
  for (const auto& [metric, value] : record.metrics) {
    if (ends_with(metric, "_per_second") && metric != kPaceOfSearch) return value;
  }
  return std::nullopt;
}

double rate_of(const CaseRecord& record) { return timed_rate(record).value_or(0); }

double largest_error_ratio(const CaseRecord& record) {
  double largest = 0;
  for (const auto& [metric, value] : record.metrics) {
    if (starts_with(metric, kErrorRatioPrefix)) largest = std::max(largest, value);
  }
  return largest;
}

void to_json(Json& json, const CaseRecord& record) {
  json = {{"id", record.id},
          {"device", record.device ? Json(*record.device) : Json()},
          {"outcome", name(record.outcome)},
          {"metrics", Json::object()},
          {"seconds", std::round(record.seconds * 1e4) / 1e4}};
  for (const auto& [metric, value] : record.metrics) {
    // JSON has no infinity and no NaN.
    json["metrics"][metric] = std::isfinite(value) ? value : std::numeric_limits<double>::max();
  }
  for (const auto& [key, text] : kTexts) {
    if (!(record.*text).empty()) json[key] = record.*text;
  }
  if (!record.series.empty()) json["series"] = record.series;
  if (!record.failed_problems.empty()) json["failed_problems"] = record.failed_problems;
}

void from_json(const Json& json, CaseRecord& record) {
  json.at("id").get_to(record.id);
  if (!json.at("device").is_null()) record.device = json.at("device").get<int>();
  record.outcome = outcome_named(json.at("outcome"));
  json.at("metrics").get_to(record.metrics);
  json.at("seconds").get_to(record.seconds);
  for (const auto& [key, text] : kTexts) record.*text = json.value(key, "");
  record.series = json.value("series", Series());
  record.failed_problems = json.value("failed_problems", std::vector<std::string>());
}

bool are_stored_alike(const CaseRecord& left, const CaseRecord& right) {
  return fields_of(left) == fields_of(right) || Json(left) == Json(right);
}

void to_json(Json& json, const LoadedLibrary& library) {
  json = {{"name", library.name}, {"path", library.path}, {"version", library.version}};
}

void from_json(const Json& json, LoadedLibrary& library) {
  library = {json.at("name"), json.at("path"), json.at("version").get<Version>()};
}

}  // namespace cuconform
