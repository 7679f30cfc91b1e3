#include "src/verdict/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "src/stack/lists.hpp"
#include "src/stack/text.hpp"
#include "src/verdict/report/wording.hpp"

namespace cuconform {
namespace {

std::vector<std::string> below_baseline(const Result& result) {
  const Profile& profile = result.profile;
  std::vector<std::string> lines;
  for (const CaseRecord& record : result.cases) {
    const auto baseline = profile.speed_baseline.find(record.id);
    // A case that knew its baseline has failed itself.
    const bool was_measured =
        record.outcome == Outcome::kPass || (record.outcome == Outcome::kFail && record.metrics.count("baseline") != 0);
    if (baseline == profile.speed_baseline.end() || !was_measured) continue;
    const double share = rate_of(record) / baseline->second;
    if (share >= 1 - profile.speed_tolerance) continue;
    lines.push_back(fmt::format("{} reaches {:.1f}% of its baseline, and must reach {:.1f}%", title_of(record),
                                100 * share, 100 * (1 - profile.speed_tolerance)));
  }
  return lines;
}

// A fact that is not reported shows a broken stack, and not another kind of machine.
std::vector<std::string> signs_of_another_platform(const Profile& profile, std::vector<Fact> facts) {
  const std::vector<std::string> names = {"os", "architecture", "gpu_capability"};
  const auto says_nothing = [&](const Fact& fact) { return fact.value.empty() || !has(names, fact.name); };
  facts.erase(std::remove_if(facts.begin(), facts.end(), says_nothing), facts.end());
  return unmet(profile.expect, facts);
}

bool has_lower(const std::map<std::string, double>& agreed, const std::map<std::string, double>& used) {
  return std::any_of(agreed.begin(), agreed.end(), [&](const auto& entry) {
    return used.count(entry.first) == 0 || used.at(entry.first) < entry.second;
  });
}

int budget_of(const Profile& profile) { return profile.memory_budget_mib == 0 ? INT_MAX : profile.memory_budget_mib; }

template <typename Item>
bool has_all(const std::vector<Item>& items, const std::vector<Item>& wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const Item& item) { return has(items, item); });
}

}  // namespace

void apply_waivers(CaseRecord& record, const Profile& profile, const std::vector<Fact>& facts, const std::string& day) {
  if (record.outcome == Outcome::kWaived) {
    record.outcome = record.fixed_in.empty() ? Outcome::kFail : Outcome::kKnownDefect;
  }
  record.waiver.clear();
  // A group that could not run has shown nothing that could be excused.
  if (!fails(record, profile) || record.outcome == Outcome::kBlocked || record.id == record.group) return;
  for (const Waiver& waiver : profile.waivers) {
    if (!matches_pattern(waiver.cases, record.id) || !unmet(waiver.versions, facts).empty()) continue;
    const bool holds = day <= waiver.expires;
    record.waiver = (holds ? "Waived until " : "Its waiver expired on ") + waiver.expires + ": " + waiver.reason;
    if (!holds) continue;
    record.outcome = Outcome::kWaived;
    return;
  }
}

void judge_by_profile(Result& result, const std::string& day) {
  const std::vector<Fact> facts = facts_of(result);
  for (CaseRecord& record : result.cases) apply_waivers(record, result.profile, facts, day);

  std::vector<Finding>& findings = result.findings;
  const auto from_earlier_judging = [](const Finding& finding) {
    return finding.code == "profile-unmet" || finding.code == "wrong-platform";
  };
  findings.erase(std::remove_if(findings.begin(), findings.end(), from_earlier_judging), findings.end());
  if (const std::vector<std::string> signs = signs_of_another_platform(result.profile, facts); !signs.empty()) {
    findings.insert(
        findings.begin(),
        {"wrong-platform", Severity::kError,
         fmt::format("The profile {} is for another kind of machine", result.profile.name), join(signs, "\n"),
         "Run scripts/run with no preset, which picks this machine's, or choose another profile."});
    return;
  }
  // With no working GPU most facts are missing, and the cause is already named.
  if (blocker(findings, {"gpu"}) != nullptr) return;
  std::vector<std::string> lines = unmet(result.profile.expect, facts);
  append(lines, below_baseline(result));
  if (lines.empty()) return;
  add_finding(findings, {"profile-unmet", Severity::kError, "The machine is not what the profile asks for",
                         join(lines, "\n"), "Mend or replace that part, or agree on another profile."});
}

std::vector<std::string> weaker_keys(const Profile& agreed, const Profile& used) {
  const bool fewer_suites = !used.required_suites.empty() &&
                            (agreed.required_suites.empty() || !has_all(used.required_suites, agreed.required_suites));
  const std::vector<std::pair<const char*, bool>> weaker = {
      {"test_gpu", agreed.test_gpu && !used.test_gpu},
      {"required_suites", fewer_suites},
      {"optional_libraries", !has_all(agreed.optional_libraries, used.optional_libraries)},
      {"known_defects_fail", agreed.known_defects_fail && !used.known_defects_fail},
      {"case_deadline_seconds", used.case_deadline_seconds > agreed.case_deadline_seconds},
      {"memory_budget_mib", budget_of(used) < budget_of(agreed)},
      {"generated_programs", used.generated_programs < agreed.generated_programs},
      {"generated_programs_in_acceptance",
       used.generated_programs_in_acceptance < agreed.generated_programs_in_acceptance},
      {"stress_seconds", used.stress_seconds < agreed.stress_seconds},
      {"speed_floors", has_lower(agreed.speed_floors, used.speed_floors)},
      {"speed_baseline", has_lower(agreed.speed_baseline, used.speed_baseline)},
      {"speed_tolerance", !agreed.speed_baseline.empty() && used.speed_tolerance > agreed.speed_tolerance},
      {"waivers", !has_all(agreed.waivers, used.waivers)}};
  std::vector<std::string> keys;
  for (const auto& [key, is_weaker] : weaker) {
    if (is_weaker) keys.emplace_back(key);
  }
  for (const std::string& name : looser_than(agreed.expect, used.expect)) keys.push_back("expect." + name);
  return keys;
}

}  // namespace cuconform
