#include "harness/launch/inference.h"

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
    if (i < 2 || readings[i].signature.entry != readings[i - 1].signature.entry)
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

}  // namespace

Inference infer_launch(const InferenceTask& task, const Probe& probe) {
  const Launch& likeliest = task.readings.front();
  const Shape& shape = task.shapes.front();
  LaunchSearch search(task, shape, probe);
  for (const Launch& reading : task.readings) {
    if (const auto launch = search.try_likely_sizes(reading))
      return {search.exact_if_unguarded(*launch), Evidence::verified, shape};
  }
  for (const Launch& reading : likeliest_readings(task.readings)) {
    if (const auto launch = search.try_all_sizes(reading))
      return {search.exact_if_unguarded(*launch), Evidence::verified, shape};
  }
  search.refuse_if_group_is_too_large();
  // An unfinished search proves nothing against the kernel.
  if (search.out_of_time()) give_up(task, "the search for a launch ran out of time");

  // The kernel is wrong on that shape. It may still show its launch on an easier one.
  for (const Shape& easier : std::span(task.shapes).subspan(1)) {
    if (!task.local_hints.empty()) break;
    LaunchSearch again(task, easier, probe);
    if (const auto launch = again.try_likely_sizes(likeliest))
      return {again.exact_if_unguarded(*launch), Evidence::verified, easier};
  }
  if (const auto launch = search.any_that_covers())
    return {search.exact_if_unguarded(*launch), Evidence::covers, shape};
  if (!search.has_written()) return {plain_guess(likeliest, task.clues), Evidence::guessed, shape};
  give_up(task, "no launch was found under which the kernel writes all of C");
}

}  // namespace sgemm
