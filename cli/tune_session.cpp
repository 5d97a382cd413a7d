#include "tune_session.h"

#include "base/files.h"
#include "options.h"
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

}  // namespace sgemm
