#include "api/forking.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "api/failure.h"
#include "base/files.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// How many libraries the parent had loaded, until they have been looked through.
std::atomic<size_t> inherited_libraries = 0;
std::atomic<size_t> libraries_at_fork = 0;
std::atomic<bool> lost_opencl = false;
std::atomic<bool> has_used_opencl = false;

size_t count_libraries() {
  size_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* /*library*/, size_t /*size*/, void* total) {
        ++*static_cast<size_t*>(total);
        return 0;
      },
      &count);
  return count;
}

// The loader opens the drivers at the first OpenCL call, and each has this function of its own.
bool has_driver_among_first(size_t count) {
  constexpr const char* kEntry = "clGetExtensionFunctionAddress";
  using Names = std::vector<std::string>;
  Names names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* all) {
        static_cast<Names*>(all)->emplace_back(library->dlpi_name);
        return 0;
      },
      &names);
  names.resize(std::min(count, names.size()));
  const void* loaders = dlsym(RTLD_DEFAULT, kEntry);
  return std::ranges::any_of(names, [&](const std::string& name) {
    void* library = name.empty() ? nullptr : dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) return false;
    const void* entry = dlsym(library, kEntry);
    dlclose(library);
    return entry != nullptr && entry != loaders;
  });
}

// For a child that loads us only after the fork. A driver that it had started itself would have
// given it threads.
bool is_forked_with_one_thread() {
  constexpr int64_t kForkedWithoutExec = 0x40;
  constexpr size_t kFlags = 6, kThreads = 17;  // counted from the field after the name
  try {
    const std::string status = read_file("/proc/self/stat", 4096);
    const std::vector<std::string> fields = split(status.substr(status.rfind(')') + 2), ' ');
    return (parse_integer(fields.at(kFlags)).value_or(0) & kForkedWithoutExec) != 0 &&
           fields.at(kThreads) == "1";
  } catch (const std::exception&) {
    return false;
  }
}

__attribute__((constructor)) void watch_for_forks() {
  if (is_forked_with_one_thread()) inherited_libraries = count_libraries();
  pthread_atfork([] { libraries_at_fork = count_libraries(); }, nullptr,
                 [] {
                   inherited_libraries = libraries_at_fork.load();
                   lost_opencl = lost_opencl || has_used_opencl;
                 });
}

}  // namespace

bool has_lost_opencl() {
  if (const size_t count = inherited_libraries; count > 0 && !lost_opencl) {
    if (has_driver_among_first(count)) lost_opencl = true;
    inherited_libraries = 0;
  }
  return lost_opencl;
}

void require_own_opencl() {
  if (!has_lost_opencl()) {
    has_used_opencl = true;
    return;
  }
  throw Failure(SGEMM_NO_DEVICE,
                "OpenCL does not survive a fork; fork before the program first uses it, or start "
                "the child by exec (in Python, multiprocessing's \"spawn\")");
}

}  // namespace sgemm
