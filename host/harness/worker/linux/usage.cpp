#include "harness/worker/linux/usage.h"

#include <sys/sysinfo.h>
#include <unistd.h>

#include <fstream>

#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm {
namespace {

struct GroupUsage {
  int64_t processes = 0;
  int64_t threads = 0;
  int64_t bytes = 0;
};

// Libraries are left out: they are shared, and can be read again.
void add_process(const std::filesystem::path& folder, GroupUsage& usage) {
  usage.processes++;
  std::ifstream status(folder / "status");
  for (std::string line; std::getline(status, line);) {
    const auto number = [&] { return std::atoll(&line[line.find(':') + 1]); };
    if (line.starts_with("Threads:")) usage.threads += number();
    for (const char* key : {"RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:"})
      usage.bytes += line.starts_with(key) ? 1024 * number() : 0;
  }
}

}  // namespace

std::vector<std::filesystem::path> processes_of(pid_t group) {
  std::vector<std::filesystem::path> folders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto id = parse_integer(entry.path().filename().native());
    if (id && getpgid(pid_t(*id)) == group) folders.push_back(entry.path());
  }
  return folders;
}

void require_modest_processes(pid_t group, const ResourceLimits& limits) {
  GroupUsage usage;
  for (const std::filesystem::path& folder : processes_of(group)) add_process(folder, usage);
  const int64_t most_threads = 256 + 4 * get_nprocs();
  if (usage.processes > limits.processes || usage.threads > most_threads) {
    throw OverLimit(
        formatted("the submission started more than the {} processes or {} threads allowed",
                  limits.processes, most_threads));
  }
  if (usage.bytes > limits.memory_bytes) {
    throw OverLimit(formatted(
        "the submission used more than the {} of memory allowed; look for a runaway macro, or a "
        "huge array or unrolled loop",
        format_bytes(double(limits.memory_bytes))));
  }
}

void require_modest_files(const Confinement& confinement) {
  const ResourceLimits& limits = confinement.limits;
  int64_t entries = 0;
  int64_t bytes = 0;
  std::error_code error;
  std::filesystem::recursive_directory_iterator entry(confinement.scratch, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    std::error_code no_size;
    const auto size = int64_t(entry->file_size(no_size));
    bytes += no_size ? 0 : size;
    if (size >= limits.file_bytes || bytes > limits.scratch_bytes ||
        ++entries > limits.scratch_entries) {
      throw OverLimit(formatted(
          "the submission's files grew past the limits ({} each, {} in all, {} files); look for a "
          "runaway macro or a huge array",
          format_bytes(double(limits.file_bytes)), format_bytes(double(limits.scratch_bytes)),
          limits.scratch_entries));
    }
  }
  if (error == std::errc::permission_denied || error == std::errc::filename_too_long)
    throw OverLimit("the submission made a folder whose size cannot be checked");
}

}  // namespace sgemm
