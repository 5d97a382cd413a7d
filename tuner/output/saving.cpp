#include "output/saving.h"

#include <algorithm>

#include "base/files.h"
#include "base/format.h"
#include "output/tuned_source.h"
#include "output/tuning_folder.h"
#include "output/tuning_reports.h"

namespace sgemm {
namespace {

struct TuningFile {
  std::string key;  // among the result's files
  std::string name;
  std::string bytes;
};

void save_files(const std::filesystem::path& folder, const std::vector<TuningFile>& files,
                TuningResult& result) {
  std::vector<std::pair<std::string, std::string>> contents;
  for (const TuningFile& file : files) {
    result.files[file.key] = folder / file.name;
    contents.emplace_back(file.name, file.bytes);
  }
  std::ranges::move(write_tuning_files(folder, contents), std::back_inserter(result.notes));
}

}  // namespace

void save_tuned_kernel(const TuningTarget& target, const std::filesystem::path& folder,
                       TuningResult& result) {
  const std::string name = tuned_name(target.original.name, ".cl");
  if (!result.best) {
    if (path_exists(folder / name))
      result.notes.push_back(
          (folder / name).string() +
          " is left from an earlier tuning; this one has no winner to replace it with.");
    return;
  }
  save_files(folder,
             {{"manifest", tuned_name(target.original.name, ".toml"),
               formatted("{}{}\n{}", kTunedHeading, tuning_title(result),
                         format_manifest(*result.launch))},
              {"kernel", name,
               tuned_source(target.configured(result.best->parameters), result.launch->entry)}},
             result);
}

void save_tuning(const TuningStore& store, TuningResult& result) {
  const Finalist& winner = *result.final.winner();
  const Finalist& fastest = result.final.rows.front();
  if (clearly_differ(fastest, winner)) {
    result.notes.emplace_back(
        "The winner is not stored, because the parameters already in use are faster.");
    return;
  }
  const Tuning tuning = make_tuning(result.kernel, result.device, *result.shape, winner.parameters,
                                    *winner.median_ms());
  result.files["tuning"] = store.save(tuning, result.device);
  result.notes.push_back(formatted(
      "The winner is stored, and `sgemm run` and `sgemm bench` use it for shapes of the class {}.",
      shape_class(tuning.shape, result.device)));
}

void save_reports(const std::filesystem::path& folder, TuningResult& result) {
  save_files(folder,
             {{"t4", kT4File, tuning_t4(result)},
              {"csv", kResultsFile, tuning_csv(result)},
              {"page", kReportFile, tuning_page(result)}},
             result);
}

}  // namespace sgemm
