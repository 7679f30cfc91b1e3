#include "src/diagnosis/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/base/lists.hpp"
#include "src/base/text.hpp"
#include "src/diagnosis/logs/log_reader.hpp"
#include "src/diagnosis/logs/tables.hpp"
#include "src/diagnosis/logs/values.hpp"

namespace cuconform {
namespace {

using logs::Rule;
using logs::Sighting;
using logs::Sightings;
using logs::Values;

// The texts whose values are all known.
std::vector<std::string> filled(const std::vector<std::string>& texts, const Values& values) {
  std::vector<std::string> known;
  for (const std::string& text : texts) {
    if (const auto result = logs::fill(text, values)) known.push_back(*result);
  }
  return known;
}

// What the sighting itself says, then the line that the rule needs beside it, then the rest of the log.
Values values_for(const Rule& rule, const Sighting& sighting, const Sightings& log) {
  Values values = logs::with_derived(sighting.values);
  std::vector<size_t> groups = logs::tables().facts;
  groups.insert(groups.begin(), rule.with.begin(), rule.with.end());
  for (const size_t group : groups) {
    for (const Sighting& fact : log[group]) {
      const Values more = logs::with_derived(fact.values);
      // What is known of one GPU must not be completed from another.
      if (values.count("gpu") == 0 || more.count("gpu") == 0) values.insert(more.begin(), more.end());
    }
  }
  return values;
}

std::string evidence_for(const Rule& rule, const Sighting& sighting, const Sightings& log) {
  constexpr size_t kMostLines = 4;
  std::vector<size_t> groups = rule.with;
  groups.push_back(rule.quote);
  // Such as a second library that is missing.
  if (rule.when.empty()) groups.push_back(rule.seen);
  std::vector<size_t> numbers;
  std::vector<std::string> lines;
  const auto show = [&](const Sighting& each) {
    if (lines.size() == kMostLines || has(numbers, each.line)) return;
    numbers.push_back(each.line);
    lines.push_back(fmt::format("line {}: {}", each.line, each.quote));
  };
  show(sighting);
  for (const size_t group : groups) std::for_each(log[group].begin(), log[group].end(), show);
  return join(lines, "\n");
}

std::optional<Finding> finding_of(const Rule& rule, const Sightings& log) {
  const auto is_seen = [&](size_t group) { return !log[group].empty(); };
  if (is_seen(rule.unless) || !std::all_of(rule.with.begin(), rule.with.end(), is_seen)) return std::nullopt;
  for (const Sighting& sighting : log[rule.seen]) {
    const Values values = values_for(rule, sighting, log);
    const auto is_met = [&](const std::string& condition) { return logs::holds(condition, values); };
    const std::optional<std::string> summary = logs::fill(rule.finding.summary, values);
    if (!summary || !std::all_of(rule.when.begin(), rule.when.end(), is_met)) continue;
    Finding finding = rule.finding;
    finding.summary = *summary;
    finding.evidence = evidence_for(rule, sighting, log);
    finding.fix = join(filled(split_lines(finding.fix), values), "\n");
    finding.blocks = filled(finding.blocks, values);
    return finding;
  }
  return std::nullopt;
}

struct Found {
  const Rule* rule;
  Finding finding;

  const std::string& rank() const { return rule->ranks_as; }
  bool is_error() const { return finding.severity == Severity::kError; }
};

// A later rule that reads the same line, or names the same cause in the same part, is a coarser view of it.
bool repeats(const Found& later, const Found& earlier) {
  if (later.finding.severity < earlier.finding.severity) return false;
  const bool same_part = later.finding.blocks.empty() || later.finding.blocks == earlier.finding.blocks;
  return (later.rank() == earlier.rank() && same_part) ||
         contains(earlier.finding.evidence, split_lines(later.finding.evidence).at(0));
}

bool may_follow_from(const Rule& rule, const std::vector<Found>& found, const std::vector<std::string>& effects) {
  return std::any_of(found.begin(), found.end(), [&](const Found& cause) {
    if (!cause.is_error() || has(effects, cause.rank())) return false;
    return rule.follows.empty() || has(rule.follows, cause.rank());
  });
}

// The codes of the vague errors so far that the rule explains.
std::vector<std::string> effects_of(const Rule& rule, const std::vector<Found>& found, size_t first_vague) {
  std::vector<std::string> effects;
  if (!rule.vague || rule.finding.severity != Severity::kError) return effects;
  for (size_t i = first_vague; i < found.size(); ++i) {
    if (found[i].is_error() && has(rule.leads_to, found[i].rank())) effects.push_back(found[i].rank());
  }
  return effects;
}

std::vector<Finding> findings_of(const Sightings& log) {
  std::vector<Found> found;
  std::map<std::string, size_t> warned_of;  // the warning that an error of each code would confirm
  for (const bool vague : {false, true}) {
    const size_t first = found.size();
    for (const Rule& rule : logs::tables().rules) {
      if (rule.vague != vague) continue;
      const std::vector<std::string> effects = effects_of(rule, found, first);
      if (vague && may_follow_from(rule, found, effects)) continue;
      const std::optional<Finding> finding = finding_of(rule, log);
      if (!finding) continue;
      const Found next = {&rule, *finding};
      if (std::any_of(found.begin(), found.end(), [&](const Found& earlier) { return repeats(next, earlier); }))
        continue;
      if (next.is_error() && warned_of.count(next.rank()) != 0) {
        found[warned_of.at(next.rank())].finding.severity = Severity::kError;
        continue;
      }
      if (!effects.empty()) {
        const auto is_effect = [&](const Found& earlier) { return earlier.is_error() && earlier.rank() == effects[0]; };
        *std::find_if(found.rbegin(), found.rend(), is_effect) = next;
        continue;
      }
      if (finding->severity == Severity::kWarning) {
        for (const std::string& code : rule.leads_to) warned_of.emplace(code, found.size());
      }
      found.push_back(next);
    }
  }
  std::vector<Finding> findings;
  findings.reserve(found.size());
  for (Found& each : found) findings.push_back(std::move(each.finding));
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& left, const Finding& right) { return left.severity < right.severity; });
  return findings;
}

}  // namespace

std::vector<Finding> explain_log(std::string_view log) {
  logs::LogReader reader(logs::tables().phrases);
  reader.read(log);
  return findings_of(reader.finish());
}

std::vector<Finding> explain_pieces(const std::function<std::string()>& next_piece) {
  logs::LogReader reader(logs::tables().phrases);
  for (std::string piece = next_piece(); !piece.empty(); piece = next_piece()) reader.read(piece);
  return findings_of(reader.finish());
}

}  // namespace cuconform
