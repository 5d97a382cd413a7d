#include "check/launches.h"

#include <algorithm>

#include "base/error.h"
#include "check/entries.h"

namespace sgemm::grader {
namespace {

// docs/grading.md lists these.
const std::vector<Pair> kPlaneSizes = {{8, 8}, {16, 16}, {32, 8}, {8, 32}, {64, 4}, {4, 64}};
const std::vector<Pair> kLineSizes = {{64, 1}, {128, 1}, {256, 1}};

Shape probe_shape_for(const KernelExecutor& executor, const Launch& launch, const Shape& shape) {
  return probe_shapes(executor.planner().clues(), shape, takes_one_size(launch.arguments)).front();
}

}  // namespace

Launches::Launches(Checker& checker, const Shape& main_shape, std::set<std::string> passed_over)
    : checker_(checker),
      executor_(checker.executor()),
      passed_over_(std::move(passed_over)),
      main_shape_(main_shape),
      plan_(plan_for(main_shape)),
      regular_(probe_shape_for(executor_, plan_.launch, main_shape)),
      by_path_({{regular_, plan_.launch}}) {}

Plan Launches::plan_for(const Shape& shape) {
  if (passed_over_.empty()) return executor_.plan(shape);
  std::vector<Signature> signatures = executor_.signatures();
  std::erase_if(signatures, [&](const Signature& one) { return passed_over_.contains(one.entry); });
  try {
    return Planner(executor_.candidate(), executor_.settings())
        .plan(signatures, shape, no_progress());
  } catch (const InputError& error) {
    throw KernelFault(Cause::refused, error.what());
  }
}

std::vector<std::string> Launches::multiplying() {
  return multiplying_entries(executor_.candidate(), executor_.signatures());
}

Launch Launches::first_for(const Shape& shape) {
  if (plan_.evidence != Evidence::verified) return plan_.launch;
  const Shape probed = probe_shape_for(executor_, plan_.launch, shape);
  for (const auto& [known, launch] : by_path_) {
    if (known == probed) return launch;
  }
  Launch& launch = by_path_.emplace_back(probed, plan_.launch).second;
  if (checker_.check_integers(launch, probed).ok()) return launch;
  try {
    const Plan own = plan_for(shape);
    if (plan_.doubt.empty()) plan_.doubt = own.doubt;
    if (own.evidence == Evidence::verified) launch = own.launch;
  } catch (const KernelFault&) {
    return launch;  // the checks will say what is wrong with it
  }
  return launch;
}

std::vector<Pair> Launches::free_sizes(const Launch& launch) const {
  const Manifest& manifest = executor_.candidate().manifest;
  const Clues& clues = executor_.planner().clues();
  const bool has_tiles = uses_local_memory(launch.signature);
  const std::vector<int64_t> own = shown_launch(executor_, launch, regular_).local;
  if (!manifest.local.empty() || !launch.signature.required_local.empty() || own.size() > 2 ||
      (has_tiles && (!clues.uses_local_size || own.empty()))) {
    return {};
  }
  std::vector<Pair> sizes =
      clues.uses_items[1] && (own.empty() || own[1] > 1) ? kPlaneSizes : kLineSizes;
  // A larger group may overrun a __local array, and seem right.
  std::erase_if(sizes, [&](const Pair& size) {
    return !clues.allows(size) || size[0] * size[1] > executor_.settings().device.max_group_items ||
           (has_tiles && (size[0] > own[0] || size[1] > own[1])) ||
           own == std::vector{size[0], size[1]};
  });
  return sizes;
}

std::optional<Launch> Launches::infer(const std::string& entry, const std::optional<Pair>& local) {
  const auto [known, is_new] = inferred_.try_emplace({entry, local});
  Candidate variant = executor_.candidate();
  if (!is_new || !variant.manifest.global.empty()) return known->second;
  variant = entry == plan_.launch.signature.entry
                ? with_entry(variant, entry, true)
                : alone_in_file(variant, entry, true, multiplying());
  if (local) variant.manifest.local = as_expressions(*local);
  variant.local_is_nominal = local.has_value();
  try {
    const Plan plan = Planner(variant, executor_.settings())
                          .plan(executor_.signatures(), main_shape_, no_progress());
    // A transposed input is work that somebody else would have to do.
    if (plan.evidence == Evidence::verified && (plan.launch.by_columns == plan_.launch.by_columns ||
                                                !transposed_input(plan.launch.by_columns))) {
      known->second = plan.launch;
    }
  } catch (const KernelFault&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // the manifest does not suit this entry
  }
  return known->second;
}

std::vector<Launch> Launches::other_entries() {
  constexpr size_t kMostTried = 4;
  std::vector<Launch> launches;
  if (!executor_.candidate().manifest.entry.empty()) return launches;
  size_t tried = 0;
  for (const std::string& entry : multiplying()) {
    if (entry == plan_.launch.signature.entry || passed_over_.contains(entry) ||
        ++tried > kMostTried)
      continue;
    if (const auto launch = infer(entry, std::nullopt)) launches.push_back(*launch);
  }
  return launches;
}

std::optional<Launch> Launches::rescue(const Shape& shape) {
  for (const Launch& launch : other_entries()) {
    if (checker_.check_integers(launch, shape).ok() && checker_.check_fully(launch, shape).ok())
      return launch;
  }
  return std::nullopt;
}

std::vector<Launch> Launches::resized(const Launch& launch) {
  constexpr int kTellingFailures = 2;
  std::vector<Launch> launches;
  int failures = 0;
  for (const Pair& size : free_sizes(launch)) {
    std::optional<Launch> other = launch;
    other->local = as_expressions(size);
    if (has_exact_grid(launch)) other = on_exact_grid(launch, as_expressions(size));
    // Its grid may count work-groups rather than elements.
    if (!checker_.check_integers(*other, regular_).ok())
      other = infer(launch.signature.entry, size);
    if (other) launches.push_back(*other);
    if (!other && launches.empty() && ++failures == kTellingFailures) break;
  }
  return launches;
}

}  // namespace sgemm::grader
