#include "engine/device/program_cache.h"

#include <map>

#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

// Drivers crash on a damaged binary, so a file starts with a line that vouches for the rest. The
// name is part of it, which tells a file that was put in another's place.
std::string seal_of(const fs::path& file, const std::string& binary) {
  return "sgemm program, format 1, " + digest({file.filename(), binary}) + "\n";
}

std::optional<std::string> read_sealed(const fs::path& file) {
  if (!is_ordinary_file(file)) return {};
  const std::string bytes = result_of([&] { return read_file(file, 64 * kMebibyte); }).value_or("");
  const std::string contents = bytes.substr(bytes.find('\n') + 1);
  return bytes.starts_with(seal_of(file, contents)) ? std::optional(contents) : std::nullopt;
}

void remove_oldest(const fs::path& folder, size_t kept) {
  std::multimap<fs::file_time_type, fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    files.emplace(entry.last_write_time(), entry.path());
  for (; files.size() > kept; files.erase(files.begin())) fs::remove(files.begin()->second);
}

}  // namespace

ProgramCache::ProgramCache(fs::path folder, cl::Device device)
    : folder_(std::move(folder)), device_(std::move(device)) {
  const cl::Platform platform(device_.getInfo<CL_DEVICE_PLATFORM>());
  compiler_ = digest({platform.getInfo<CL_PLATFORM_VERSION>(), device_.getInfo<CL_DRIVER_VERSION>(),
                      device_.getInfo<CL_DEVICE_NAME>(), device_.getInfo<CL_DEVICE_VERSION>()});
}

std::optional<cl::Program> ProgramCache::load(const cl::Context& context, const std::string& source,
                                              const std::string& options) const {
  const auto binary = read_sealed(file_for(source, options));
  if (!binary) return {};
  return result_of<std::exception>(
      [&] { return build_binary(context, device_, *binary, options); });
}

void ProgramCache::save(const cl::Program& program, const std::string& source,
                        const std::string& options) const {
  write_sealed(file_for(source, options), [&] { return binary_of(program); });
}

std::optional<bool> ProgramCache::load_verdict(const std::string& sources,
                                               const std::string& name) const {
  const auto verdict = read_sealed(file_for(sources, name).replace_extension(".verdict"));
  return verdict ? std::optional(*verdict == "passed\n") : std::nullopt;
}

void ProgramCache::save_verdict(bool passed, const std::string& sources,
                                const std::string& name) const {
  write_sealed(file_for(sources, name).replace_extension(".verdict"),
               [&] { return passed ? "passed\n" : "failed\n"; });
}

void ProgramCache::write_sealed(const fs::path& file,
                                const std::function<std::string()>& contents) const {
  try {
    create_folder(folder_);
    if (!fs::is_regular_file(fs::symlink_status(file))) fs::remove(file);
    require_writable(file);  // first, as PoCL compiles again to give a binary
    const std::string bytes = contents();
    if (bytes.empty()) return;
    write_file(file, {seal_of(file, bytes), bytes});
    remove_oldest(folder_, kMostFiles);
  } catch (const std::exception&) {
    return;
  }
}

fs::path ProgramCache::file_for(const std::string& source, const std::string& options) const {
  return folder_ / (digest({compiler_, source, options}) + ".bin");
}

}  // namespace sgemm
