#include "harness/launch/inference.h"

#include <algorithm>
#include <span>

#include "base/format.h"
#include "base/status.h"
#include "harness/launch/launch_search.h"

namespace sgemm {
namespace {

// The likeliest reading of each entry point, by rows and by columns.
std::vector<Launch> likeliest_readings(const std::vector<Launch>& readings) {
  std::vector<Launch> found;
  for (size_t i = 0; i < readings.size(); i++) {
    if (i < kUsualReadings || readings[i].signature.entry != readings[i - 1].signature.entry)
      found.push_back(readings[i]);
  }
  return found;
}

// One work-item for each element, in as many dimensions as the kernel looks at.
Launch plain_guess(Launch launch, const Clues& clues) {
  if (launch.local.empty() && launch.signature.required_local.empty()) {
    launch.local = as_expressions(usual_local_sizes(!clues.uses_items[1]).front());
  }
  launch.global = clues.uses_second_dimension ? Roles{"M", "N"} : Roles{"M * N", "1"};
  return launch;
}

[[noreturn]] void give_up(const InferenceTask& task, const std::string& cause) {
  throw KernelFault(
      Cause::no_launch,
      formatted("{}; {} a manifest with the local and global sizes beside the kernel's file", cause,
                task.has_command_line ? "give --local and --global, or put" : "put"));
}

// Tries cheap and likely launches first. If those show a classic mistake, the long sweeps are left
// out, as they could only run out of time or crash.
class Inferrer {
 public:
  Inferrer(const InferenceTask& task, const Probe& probe)
      : task_(task), probe_(probe), shape_(task.shapes.front()), search_(task, shape_, probe) {
    const auto other = std::ranges::find_if(task.readings, [&](const Launch& reading) {
      return reading.signature.entry != task.readings.front().signature.entry;
    });
    own_ = std::span(task.readings).first(other - task.readings.begin());
    usual_ = own_.first(std::min(own_.size(), kUsualReadings));
  }

  Inference run() {
    if (const auto found = with_likely_sizes(search_, usual_)) return *found;
    if (const auto found = on_whole_grids(own_)) return *found;
    const std::optional<Inference> fallback =
        task_.local_hints.empty() ? on_square() : std::nullopt;
    if (fallback) {
      if (const auto found = with_size_of(fallback->launch)) return *found;
    }
    const bool is_explained =
        fallback && (fallback->evidence == Evidence::covers ||
                     search_.mistake_under(fallback->launch) != MistakeKind::none);
    if (const auto found = sweep(is_explained)) return *found;
    return fallback ? *fallback : last_resort();
  }

 private:
  static Inference verified(LaunchSearch& search, const Launch& launch) {
    return {search.exact_if_unguarded(launch), Evidence::verified, search.shape()};
  }

  static std::optional<Inference> with_likely_sizes(LaunchSearch& search,
                                                    std::span<const Launch> readings) {
    for (const Launch& reading : readings) {
      if (const auto launch = search.try_likely_sizes(reading)) return verified(search, *launch);
    }
    return std::nullopt;
  }

  // Single work-groups tell nothing of a kernel that takes a size from its grid.
  std::optional<Inference> on_whole_grids(std::span<const Launch> readings) {
    constexpr size_t kMostReadings = 12;
    LaunchSearch whole(task_, shape_, probe_);
    for (const Launch& reading : readings.first(std::min(readings.size(), kMostReadings))) {
      if (const auto launch = whole.try_whole_grids(reading)) return verified(whole, *launch);
    }
    return std::nullopt;
  }

  // What looks like a mistake may be another order of the arguments, or of a matrix's elements.
  std::optional<Inference> with_size_of(const Launch& known) {
    search_.renew_budget();
    for (const Launch& reading : own_) {
      if (const auto launch = search_.try_size_of(reading, known))
        return verified(search_, *launch);
    }
    return std::nullopt;
  }

  // There a wrong stride is right, and a transposed index stays inside its matrix.
  std::optional<Inference> on_square() {
    std::optional<LaunchSearch> own;
    if (task_.shapes.size() > 1) {
      if (auto found = with_likely_sizes(own.emplace(task_, task_.shapes[1], probe_), usual_))
        return found;
    }
    LaunchSearch& square = own ? *own : search_;
    const std::optional<Launch> launch = square.any_with_mistake();
    if (!launch) return std::nullopt;
    return Inference{*launch, Evidence::covers, shape_};
  }

  std::optional<Inference> sweep(bool first_entry_is_explained) {
    const size_t done = first_entry_is_explained ? own_.size() : usual_.size();
    if (auto found = with_likely_sizes(search_, std::span(task_.readings).subspan(done)))
      return found;
    for (const Launch& reading : likeliest_readings(task_.readings)) {
      const bool is_own = reading.signature.entry == own_[0].signature.entry;
      std::optional<Launch> launch = is_own ? std::nullopt : search_.try_whole_grids(reading);
      if (!launch && !(first_entry_is_explained && is_own)) launch = search_.try_all_sizes(reading);
      if (launch) return verified(search_, *launch);
    }
    return std::nullopt;
  }

  Inference last_resort() {
    search_.refuse_if_group_is_too_large();
    const bool is_unfinished = search_.out_of_time();
    if (task_.shapes.size() > 2 && task_.local_hints.empty()) {
      LaunchSearch shallow(task_, task_.shapes[2], probe_);
      if (const auto found = with_likely_sizes(shallow, own_.first(1))) return *found;
    }
    const std::optional<LaunchSearch::Cover> cover = search_.any_that_covers();
    // An unfinished search proves nothing against the kernel, unless its local size is known.
    if (is_unfinished) {
      if (!cover || !cover->is_confirmed) give_up(task_, "the search for a launch ran out of time");
      if (const auto found = with_size_of(cover->launch)) return *found;
    }
    if (!cover && !search_.has_written())
      return {plain_guess(own_[0], task_.clues), Evidence::guessed, shape_};
    if (!cover) give_up(task_, "no launch was found under which the kernel writes all of C");
    if (!cover->is_confirmed && uses_local_memory(cover->launch.signature)) {
      give_up(task_,
              "no launch gave right values, and nothing shows which local size its __local memory "
              "is meant for");
    }
    return {search_.exact_if_unguarded(cover->launch), Evidence::covers, shape_};
  }

  const InferenceTask& task_;
  const Probe& probe_;
  const Shape& shape_;
  LaunchSearch search_;
  std::span<const Launch> own_;  // the readings of the likeliest entry point
  std::span<const Launch> usual_;
};

}  // namespace

Inference infer_launch(const InferenceTask& task, const Probe& probe) {
  return Inferrer(task, probe).run();
}

}  // namespace sgemm
