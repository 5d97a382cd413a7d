#include "harness/compare/bench_shards.h"

#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/journal/outcome_json.h"
#include "harness/trial/candidates.h"
#include "harness/trial/device_queue.h"

namespace sgemm {
namespace {

std::string workload_name(const Workload& workload) {
  return to_string(workload.shape) + (workload.transposed[kA] ? " A'" : "") +
         (workload.transposed[kB] ? " B'" : "");
}

}  // namespace

BenchShards::BenchShards(Sharding& sharding, std::filesystem::path out,
                         const std::vector<Candidate>& candidates,
                         const std::vector<Workload>& workloads, std::vector<std::string> options,
                         Progress& progress)
    : sharding_(sharding),
      out_(std::move(out)),
      workloads_(workloads),
      progress_(progress),
      extra_rows_(EntryRows(candidates).extra_names()) {
  std::vector<std::string> sources;
  for (const Candidate& candidate : candidates) {
    std::string defines;
    for (const auto& [name, value] : candidate.defines)
      defines += formatted("{}={}\n", name, value);
    sources.insert(sources.end(), {candidate.name, compiled_text(candidate),
                                   format_manifest(candidate.manifest), defines});
  }
  std::vector<std::string> shapes;
  std::ranges::transform(workloads, std::back_inserter(shapes), workload_name);
  options.insert(options.begin(), std::to_string(kCheckerVersion));
  identity_ = {{"source", digest(sources)},
               {"list of shapes", digest(shapes)},
               {"set of options", digest(options)}};
}

std::string BenchShards::key_of(const Workload& workload) const {
  return digest({identity_.at("source"), identity_.at("set of options"), workload_name(workload),
                 device_.name, device_.driver, std::to_string(device_.compute_units)});
}

void BenchShards::begin(const DeviceInfo& device) {
  device_ = device;
  records_.emplace(sharding_.begin_shard(out_, identity_, device) / "records", progress_,
                   out_ / "records");
}

std::vector<Outcome> BenchShards::run_once(Comparer& comparer, const Workload& workload) {
  auto outcomes = records_->find<std::vector<Outcome>>(key_of(workload));
  // Shards that share a device take turns.
  if (!outcomes)
    DeviceQueue(device_, progress_).take_turn([&] { outcomes = comparer.run(workload); });
  for (const Outcome& outcome : *outcomes) {
    if (outcome.cause == Cause::outside_kill)
      throw MachineError(formatted("{}: {}", outcome.kernel, outcome.message));
  }
  records_->save("outcomes", key_of(workload), *outcomes);
  return *outcomes;
}

std::vector<std::vector<Outcome>> BenchShards::gather() {
  device_ =
      sharding_
          .gather_records(
              out_, {.tasks = sharding_.tasks_for(std::ssize(workloads_)), .identity = identity_},
              progress_)
          .first.device;
  records_.emplace(out_ / "records", progress_);
  std::vector<std::vector<Outcome>> all;
  const auto kernels_in = [&](const std::vector<Outcome>& outcomes) {
    return std::ranges::count_if(
        outcomes, [&](const Outcome& outcome) { return !extra_rows_.contains(outcome.kernel); });
  };
  for (const Workload& workload : workloads_) {
    const auto outcomes = records_->find<std::vector<Outcome>>(key_of(workload));
    if (!outcomes || (!all.empty() && kernels_in(*outcomes) != kernels_in(all[0])))
      throw InputError(
          formatted("the result of {} is damaged, or has other kernels than the rest; remove {}, "
                    "and run the shards again",
                    workload_name(workload), quote(out_.string())));
    all.push_back(*outcomes);
  }
  return all;
}

}  // namespace sgemm
