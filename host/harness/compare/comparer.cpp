#include "harness/compare/comparer.h"

#include <algorithm>

#include "base/error.h"
#include "harness/panels/partition.h"
#include "harness/trial/limits.h"
#include "harness/worker/linux/host_memory.h"

namespace sgemm {

Comparer::Comparer(std::vector<Candidate> candidates, const std::vector<Workload>& workloads,
                   Settings settings, Options options, Progress& progress)
    : candidates_(std::move(candidates)),
      settings_(std::move(settings)),
      group_(std::move(options.group)),
      progress_(progress) {
  std::vector<Shape> shapes;
  std::ranges::transform(workloads, std::back_inserter(shapes), &Workload::shape);
  const DeviceInfo& device = settings_.device = group_.devices[0];
  if (group_.devices.size() > 1 || group_.memory_bytes ||
      (options.cuts_large && !fits_whole(shapes[0], device))) {
    require_fit_for_panels(workloads);
    settings_.end_to_end = TransferMode::pinned;
    return;
  }
  for (const Shape& shape : shapes) require_room(shape, device, available_host_bytes());
  std::optional<TuningStore> store;
  if (options.uses_tunings)
    add_tuned_baseline(candidates_, store.emplace(open_tunings(progress)), device, shapes);
  whole_.emplace(settings_, std::move(store), progress);
}

void Comparer::require_fit_for_panels(const std::vector<Workload>& workloads) const {
  if (std::ranges::count_if(candidates_, &Candidate::is_third_party) > 1 || settings_.flush_caches)
    throw InputError(
        "--peer and --cache flushed do not go with several devices, or with a product that goes in "
        "panels; leave them out");
  for (const Workload& workload : workloads) {
    if (workload.transposed != Storage{})
      throw InputError(
          "transposes do not go with several devices, or with a product that goes in panels; leave "
          "them out, or use one device and a smaller size");
    const Shape& shape = workload.shape;
    for (const DeviceInfo& device : group_.devices)
      cut_into_panels(shape, 0, shape.m, panel_room(device, group_.memory_of(device)), 1);
  }
}

std::vector<Outcome> Comparer::run(const Workload& workload, const ResultSink& sink) {
  if (!rows_) rows_.emplace(candidates_);
  const std::vector<Candidate> rows = rows_->on(workload, settings_, progress_);
  std::vector<Outcome> outcomes =
      whole_ ? whole_->run(rows, workload, sink)
             : compare_in_panels(rows, workload, settings_, group_, progress_, sink);
  // A kernel for which no launch was found still has its name.
  for (size_t i = 0; i < rows.size(); i++) {
    if (outcomes[i].launch.entry.empty()) outcomes[i].launch.entry = rows[i].manifest.entry;
  }
  return outcomes;
}

}  // namespace sgemm
