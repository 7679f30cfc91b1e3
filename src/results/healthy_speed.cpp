#include "src/results/healthy_speed.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "src/base/lists.hpp"
#include "src/base/median.hpp"

namespace cuconform {
namespace {

using Group = std::vector<Speed>;  // the slowest first

double median_rate(const Group& group) { return group[group.size() / 2].rate; }

std::vector<double> deviations_in(const Group& group) {
  std::vector<double> deviations;
  deviations.reserve(group.size());
  for (const Speed& speed : group) deviations.push_back(std::abs(speed.rate / median_rate(group) - 1));
  return deviations;
}

double limit_of(const Group& group, const std::vector<double>& deviations) {
  // 1.48 median deviations are one standard deviation, and five of those cry wolf for one healthy machine in a million.
  constexpr double kDeviations = 5 * 1.48;
  // Beyond this the deviation measures a fault and not the noise.
  constexpr double kMostNoise = 0.1;
  std::vector<double> tolerances;
  tolerances.reserve(group.size());
  for (const Speed& speed : group) tolerances.push_back(speed.tolerance);
  // Healthy machines of one kind lie within about 1% of each other.
  return std::max({std::min(kDeviations * median(deviations), kMostNoise), median(tolerances), kLeastSpeedChange});
}

// The size of the slower part, for the cut that leaves the least variance within the two (Otsu's method).
size_t best_cut(const Group& group) {
  double total = 0;
  for (const Speed& speed : group) total += std::log(speed.rate);
  size_t best = 1;
  double below = 0, most_variance_between = 0;
  for (size_t cut = 1; cut < group.size(); ++cut) {
    below += std::log(group[cut - 1].rate);
    const double slower = cut, faster = group.size() - cut;
    const double variance_between = slower * faster * std::pow((total - below) / faster - below / slower, 2);
    if (variance_between <= most_variance_between) continue;
    most_variance_between = variance_between;
    best = cut;
  }
  return best;
}

double tolerance_of(const CaseRecord& record) {
  // No check gives more noise than 30%, and a figure that claims more must not excuse everything.
  constexpr double kMostTolerance = 0.5;
  const auto metric = [&](const char* key) { return record.metrics.count(key) != 0 ? record.metrics.at(key) : 0; };
  const double tolerance = record.metrics.count("noise") != 0 ? kSteadyTolerance + metric("noise")
                                                              : std::max(kLeastSpeedChange, metric("spread"));
  return std::clamp(tolerance, kSteadyTolerance, kMostTolerance);
}

}  // namespace

std::optional<Speed> speed_of(const CaseRecord& record) {
  const std::optional<double> rate = timed_rate(record);
  if (!rate) return std::nullopt;
  // The largest double stands for infinity and NaN.
  const bool usable = *rate > 0 && *rate < std::numeric_limits<double>::max();
  return Speed{usable ? *rate : 0, tolerance_of(record), kind_of_rate(record)};
}

Speed healthy_speed(std::vector<Speed> of_each_node) {
  const size_t nodes = of_each_node.size();
  Group group = std::move(of_each_node);
  std::sort(group.begin(), group.end(), [](const Speed& left, const Speed& right) { return left.rate < right.rate; });
  while (group.size() > 1) {
    const auto cut = group.begin() + best_cut(group);
    const Group slower(group.begin(), cut), faster(cut, group.end());
    std::vector<double> deviations = deviations_in(slower);
    append(deviations, deviations_in(faster));
    // A few nodes of many may only be lucky, so they must lead by twice as much.
    const double lead_needed = limit_of(faster, deviations) * (10 * faster.size() < nodes ? 2 : 1);
    if (1 - median_rate(slower) / median_rate(faster) <= lead_needed) break;
    group = faster;
  }
  return {median_rate(group), limit_of(group, deviations_in(group))};
}

}  // namespace cuconform
