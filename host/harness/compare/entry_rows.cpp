#include "harness/compare/entry_rows.h"

#include <algorithm>

#include "base/format.h"
#include "harness/source/multiplying.h"
#include "harness/trial/candidates.h"

namespace sgemm {
namespace {

// Before the values of a version, as in "my.cl:tiled TS=8".
std::string entry_row_name(const Candidate& file, const std::string& entry) {
  return std::string(file.name).insert(file.source.files.at(0).size(), ":" + entry);
}

// A launch that was written for one kernel would make a right one beside it look wrong.
Candidate for_other_entry(Candidate file, const Signature& signature) {
  file.name = entry_row_name(file, signature.entry);
  const Manifest& own = file.manifest;
  file.manifest = {.entry = signature.entry,
                   .parameters = own.parameters,
                   .defines = own.defines,
                   .infers_pad = own.pads()};
  return file;
}

}  // namespace

EntryRows::EntryRows(std::vector<Candidate> candidates) : candidates_(std::move(candidates)) {
  for (size_t i = 0; i < candidates_.size(); i++) {
    const Candidate& file = candidates_[i];
    if (file.built_in || !file.manifest.entry.empty() || file.manifest.has_steps()) continue;
    const MatrixKernels kernels = find_matrix_kernels(compiled_text(file));
    if (kernels.count > 1 && !kernels.multiplying.empty()) entries_[i] = kernels.multiplying;
  }
}

std::vector<Candidate> EntryRows::on(const Workload& workload, const Settings& settings,
                                     Progress& progress) {
  constexpr size_t kMostOthers = 15;  // each has a worker of its own
  std::vector<Candidate> rows;
  for (size_t i = 0; i < candidates_.size(); i++) {
    const Candidate& file = candidates_[i];
    rows.push_back(file);
    if (!entries_.contains(i)) continue;
    progress.step(file.name + ": choosing among its kernels");
    KernelExecutor& chooser = choosers_.try_emplace(i, file, settings).first->second;
    std::vector<Signature> built;
    // If it does not build, the file's own row tells why.
    if (!after_step({}, [&] { built = chooser.signatures(); }).ok()) continue;
    const Outcome planned = chooser.prepare(workload, progress).outcome;
    chooser.release(false);
    const std::string& chosen = planned.launch.entry;
    rows.back().manifest.entry = chosen;
    // The manifest may rule this shape out for any of them.
    if (chosen.empty() && planned.cause == Cause::refused && !file.manifest.constraints.empty())
      continue;
    std::vector<Candidate> others;
    for (const std::string& entry : entries_.at(i)) {
      const auto signature = std::ranges::find(built, entry, &Signature::entry);
      if (entry != chosen && signature != built.end())
        others.push_back(for_other_entry(file, *signature));
    }
    if (others.size() > kMostOthers) {
      progress.announce(formatted(
          "warning: only the first {} of the other kernels of {} get a row; --entry runs any one",
          kMostOthers, file.name));
      others.resize(kMostOthers);
    }
    std::ranges::move(others, std::back_inserter(rows));
  }
  return rows;
}

std::set<std::string> EntryRows::extra_names() const {
  std::set<std::string> names;
  for (const auto& [place, entries] : entries_) {
    for (const std::string& entry : entries)
      names.insert(entry_row_name(candidates_[place], entry));
  }
  return names;
}

}  // namespace sgemm
