#include "device/program_cache.h"

#include <map>

#include "core/arithmetic.h"
#include "core/digest.h"
#include "core/files.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

// Drivers crash on a damaged binary, so a file starts with a line that vouches for the rest. The
// name is part of it, which tells a file that was put in another's place.
std::string seal_of(const fs::path& file, const std::string& binary) {
  return "sgemm program, format 1, " + digest({file.filename(), binary}) + "\n";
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
  try {
    const fs::path file = file_for(source, options);
    if (!fs::is_regular_file(file)) return {};
    const std::string bytes = read_file(file, 64 * kMebibyte);
    const std::string binary = bytes.substr(bytes.find('\n') + 1);
    if (!bytes.starts_with(seal_of(file, binary))) return {};
    return build_binary(context, device_, binary, options);
  } catch (const std::exception&) {
    return {};
  }
}

void ProgramCache::save(const cl::Program& program, const std::string& source,
                        const std::string& options) const {
  try {
    const fs::path file = file_for(source, options);
    create_folder(folder_);
    if (!fs::is_regular_file(fs::symlink_status(file))) fs::remove(file);
    require_writable(file);  // first, as PoCL compiles again to give a binary
    const std::string binary = binary_of(program);
    if (binary.empty()) return;
    write_file(file, {seal_of(file, binary), binary});
    remove_oldest(folder_, kMostFiles);
  } catch (const std::exception&) {
    return;
  }
}

fs::path ProgramCache::file_for(const std::string& source, const std::string& options) const {
  return folder_ / (digest({compiler_, source, options}) + ".bin");
}

}  // namespace sgemm
