#include "session/session.h"

#include <algorithm>

#include "base/files.h"
#include "base/format.h"
#include "base/parallel.h"
#include "harness/compare/tuned_comparison.h"
#include "harness/trial/device_choice.h"
#include "harness/trial/limits.h"
#include "harness/worker/linux/host_memory.h"
#include "output/saving.h"
#include "target/making.h"

namespace sgemm {

TuneSession::TuneSession(const TuneRequest& request, const Settings& settings, Progress& progress)
    : folder_(request.folder),
      journal_(request.study.journal),
      target_(make_target(request.target, settings.device, request.study.shape, progress)),
      store_(open_tunings(progress)),
      study_(target_, with_incumbent(request, settings.device), settings, progress) {}

// That is this device's own stored tuning, which a new winner would replace.
StudyOptions TuneSession::with_incumbent(const TuneRequest& request,
                                         const DeviceInfo& device) const {
  StudyOptions options = request.study;
  if (target_.original.engine == Engine::file) return options;
  for (const FoundTuning& found : store_.find(request.target.kernel, device, options.shape)) {
    if (!options.incumbent && !found.shipped && found.tuning.device == device.name)
      options.incumbent = found.tuning.parameters;
  }
  return options;
}

TuningResult TuneSession::finish(FinalFrom source) {
  TuningResult result = study_.conclude(source);
  const bool is_file = target_.original.engine == Engine::file;
  create_folder(folder_);
  result.files["journal"] = journal_;
  if (is_file) save_tuned_kernel(target_, folder_, result);
  if (result.best && !is_file) save_tuning(store_, result);
  save_reports(folder_, result);
  return result;
}

// A CPU's study waits for the others, whose compilers would disturb its times.
std::vector<TuningResult> tune_here(const TuneRequest& request, Progress& progress) {
  require_indexable(request.study.shape);
  const std::vector<DeviceInfo> devices = find_devices(request.device);
  for (const DeviceInfo& device : devices)
    require_room(request.study.shape, device, available_host_bytes());
  const auto kinds = by_kind(devices, progress);
  std::vector<TuningResult> results(kinds.size());
  const auto tune_on = [&](size_t kind, size_t devices_at_once) {
    TuneRequest own = request;
    own.study.jobs = jobs_for_each(request.jobs, devices_at_once);
    if (kind > 0) own.folder /= formatted("device-{}", kinds[kind][0].index);
    TuneSession session(own, {kThisProgram, kinds[kind][0], request.timeout_seconds}, progress);
    session.study().measure_original();
    session.study().search(kinds[kind]);
    results[kind] = session.finish(FinalFrom::device);
  };
  const auto is_cpu = [](const DeviceInfo& device) { return device.kind == DeviceKind::cpu; };
  side_by_side(kinds.size(), [&](size_t kind, const std::atomic<bool>& /*failed*/) {
    if (!is_cpu(kinds[kind][0]))
      tune_on(kind, devices.size() - std::ranges::count_if(devices, is_cpu));
  });
  for (size_t kind = 0; kind < kinds.size(); kind++) {
    if (is_cpu(kinds[kind][0])) tune_on(kind, kinds[kind].size());
  }
  return results;
}

}  // namespace sgemm
