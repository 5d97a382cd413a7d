#include "output/tuning_folder.h"

#include <fcntl.h>

#include "base/file_lock.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "report/output_ledger.h"

namespace sgemm {
namespace {

bool file_starts_with(const std::filesystem::path& path, std::string_view start) {
  return is_ordinary_file(path) && read_file(path).starts_with(start);
}

// A kernel and a T4 file bear no mark of ours, so they are known by the file that is beside them.
bool looks_like_tuning_file(std::filesystem::path path, const std::string& bytes) {
  if (path.filename() == kReportFile) return contains(bytes, "#heat .dark");
  if (path.filename() == kResultsFile || path.filename() == kT4File)
    return file_starts_with(path.replace_filename(kResultsFile), "format,number,");
  return file_starts_with(path.replace_extension(".toml"), kTunedHeading);
}

// Two tuners must not leave the kernel of one beside the manifest of the other.
struct LockedFolder {
  explicit LockedFolder(const std::filesystem::path& folder)
      : descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)),
        lock(descriptor),
        ledger(folder, [folder](const std::string& name, const std::string& bytes) {
          return looks_like_tuning_file(folder / name, bytes) ? OutputLedger::State::unproven
                                                              : OutputLedger::State::foreign;
        }) {}

  Descriptor descriptor;
  FileLock lock;
  OutputLedger ledger;
};

}  // namespace

std::string tuned_name(const std::filesystem::path& kernel, const std::string& extension) {
  return kernel.stem().string() + ".tuned" + extension;
}

void require_own_tuning_files(const std::filesystem::path& folder,
                              const std::filesystem::path& kernel) {
  std::vector<std::string> names = {kT4File, kResultsFile, kReportFile};
  if (!kernel.empty())
    names.insert(names.end(), {tuned_name(kernel, ".cl"), tuned_name(kernel, ".toml")});
  LockedFolder(folder).ledger.require_own(names);
}

std::vector<std::string> write_tuning_files(
    const std::filesystem::path& folder,
    const std::vector<std::pair<std::string, std::string>>& files) {
  create_folder(folder);
  LockedFolder locked(folder);
  std::vector<std::string> names;
  std::vector<std::string> unproven;
  for (const auto& [name, bytes] : files) {
    names.push_back(name);
    if (locked.ledger.state_of(name) == OutputLedger::State::unproven &&
        read_file(folder / name) != bytes)
      unproven.push_back(name);
  }
  locked.ledger.require_own(names);
  std::vector<std::string> notes;
  notes.reserve(unproven.size());
  for (const std::string& name : unproven)
    notes.push_back(formatted("The earlier {} may have been edited, so it is kept as {}.", name,
                              locked.ledger.set_aside(name)));
  locked.ledger.write(files);
  return notes;
}

}  // namespace sgemm
