// The files that a sandboxed worker may read, run and write.

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/loaded_library.h"
#include "base/strings.h"
#include "harness/worker/linux/confine.h"
#include "harness/worker/linux/process.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

// Debian 12's headers end at ABI 2.
constexpr uint64_t kTruncateRight = uint64_t{1} << 14;
constexpr uint64_t kRightsOfAbi2 = kTruncateRight - 1;

constexpr uint64_t kReadRights = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t kRunRights = kReadRights | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr uint64_t kWriteRights = kReadRights | LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncateRight;
// No links, sockets or pipes: the parent reads and removes what is made here.
constexpr uint64_t kScratchRights = kWriteRights | LANDLOCK_ACCESS_FS_MAKE_REG |
                                    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                                    LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REFER;

std::vector<fs::path> entries_with(const fs::path& folder, std::string_view part) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (contains(entry.path().filename().string(), part)) found.push_back(entry.path());
  }
  return found;
}

class Ruleset {
 public:
  explicit Ruleset(const std::vector<std::string>& hidden)
      : handled_(kRightsOfAbi2 | (landlock_abi() >= 3 ? kTruncateRight : 0)) {
    const landlock_ruleset_attr attributes{.handled_access_fs = handled_};
    ruleset_ =
        Descriptor(int(syscall(__NR_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
    if (!ruleset_) fail();
    std::error_code ignored;
    for (const std::string& path : hidden) hidden_.push_back(fs::weakly_canonical(path, ignored));
  }

  // Passes over a path that does not exist.
  void allow(const fs::path& path, uint64_t rights) const {
    const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!file) return;
    std::error_code ignored;
    if (!fs::is_directory(path, ignored))
      rights &= (kRunRights | kWriteRights) & ~LANDLOCK_ACCESS_FS_READ_DIR;
    if (rights == 0) return;
    const landlock_path_beneath_attr rule{rights & handled_, file.get()};
    if (syscall(__NR_landlock_add_rule, ruleset_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      fail();
  }

  // Landlock has no exceptions, so a folder above a hidden one is allowed entry by entry.
  void allow_unless_hidden(const fs::path& path) const {
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(path, ignored);
    if (std::count(hidden_.begin(), hidden_.end(), real) > 0) return;
    if (std::none_of(hidden_.begin(), hidden_.end(),
                     [&](const fs::path& hidden) { return lies_within(hidden, real); })) {
      return allow(real, kRunRights);
    }
    for (const fs::path& entry : entries_with(real, "")) {
      if (!fs::is_symlink(entry, ignored)) allow_unless_hidden(entry);
    }
  }

  void enforce() const {
    if (syscall(__NR_landlock_restrict_self, ruleset_.get(), 0) != 0) fail();
  }

 private:
  [[noreturn]] static void fail() { throw MachineError("Landlock failed: " + last_system_error()); }

  uint64_t handled_;
  Descriptor ruleset_;
  std::vector<fs::path> hidden_;
};

// The drivers' libraries that the loader is told of.
std::vector<std::string> driver_libraries() {
  std::vector<std::string> libraries = split(environment_variable("OCL_ICD_FILENAMES"), ':');
  const fs::path chosen = environment_variable("OCL_ICD_VENDORS");
  std::vector<fs::path> files =
      entries_with(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, ".icd");
  if (chosen.extension() == ".icd") files.push_back(chosen);
  for (const fs::path& file : files)
    libraries.emplace_back(trim(result_of([&] { return read_file(file, 4096); }).value_or("")));
  libraries.push_back(chosen);
  return libraries;
}

// What comes from conda needs more of its environment than its library. Nothing there is a user's.
void allow_conda_environment(const Ruleset& rules, const fs::path& lib) {
  if (lib.filename() != "lib" || !path_exists(lib.parent_path() / "conda-meta")) return;
  for (const char* part : {"lib", "share/pocl", "etc/OpenCL", "include/oclgrind"})
    rules.allow_unless_hidden(lib.parent_path() / part);
  // PoCL prefers this linker to the system's.
  for (const fs::path& linker : entries_with(lib.parent_path() / "bin", "-conda-linux-gnu-ld"))
    rules.allow_unless_hidden(linker);
}

void allow_conda_drivers(const Ruleset& rules) {
  for (fs::path folder : driver_libraries()) {
    for (; folder.is_absolute() && folder.has_relative_path(); folder = folder.parent_path())
      allow_conda_environment(rules, folder);
  }
  // Conda's loader finds the drivers of its own environment. Under Oclgrind, this is Oclgrind.
  const std::string loader = library_of(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"));
  std::error_code ignored;
  if (!loader.empty()) allow_conda_environment(rules, fs::canonical(loader, ignored).parent_path());
}

void allow_software(const Ruleset& rules, const Confinement& confinement) {
  for (const char* path : {"/usr", "/bin", "/lib", "/lib64", "/opt/intel", "/etc/OpenCL",
                           "/etc/ld.so.cache", "/etc/localtime"}) {
    rules.allow_unless_hidden(path);
  }
  for (const char* vendor : {"rocm", "amdgpu"}) {
    for (const fs::path& path : entries_with("/opt", vendor)) rules.allow_unless_hidden(path);
  }
  allow_conda_drivers(rules);
  rules.allow_unless_hidden(installed_headers() / "CL");
  for (const std::string& path : confinement.readable) rules.allow_unless_hidden(path);

  // These folders may be anywhere, and hold anything beside their libraries.
  const auto allow_each = [&](const char* variable, std::string_view ending) {
    for (const fs::path place : split(environment_variable(variable), ':')) {
      if (!place.is_absolute()) continue;
      std::vector<fs::path> paths = entries_with(place, ending);
      paths.push_back(place);
      for (const fs::path& path : paths) {
        if (is_ordinary_file(path)) rules.allow(path, kReadRights);
      }
    }
  };
  allow_each("LD_LIBRARY_PATH", ".so");
  allow_each("OCL_ICD_FILENAMES", ".so");
  allow_each("OCL_ICD_VENDORS", ".icd");
  rules.allow(environment_variable("OCL_ICD_VENDORS"), LANDLOCK_ACCESS_FS_READ_DIR);
}

void allow_machine_facts(const Ruleset& rules) {
  for (const char* path :
       {"/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/devices", "/proc/modules",
        "/proc/driver", "/proc/sys/vm", "/sys/devices", "/sys/bus", "/sys/class", "/sys/module",
        "/sys/kernel/mm", "/sys/fs/cgroup", "/dev/urandom"}) {
    rules.allow(path, kReadRights);
  }
  rules.allow("/dev/null", kWriteRights);
}

void allow_gpus(const Ruleset& rules) {
  for (const fs::path& device : entries_with("/dev", "nvidia")) rules.allow(device, kWriteRights);
  for (const fs::path& device : entries_with("/dev/dri", "render"))
    rules.allow(device, kWriteRights);
  rules.allow("/dev/dri", LANDLOCK_ACCESS_FS_READ_DIR);  // libdrm lists it to find a device
  // NVIDIA's driver gives up if it cannot name its threads.
  for (const char* path : {"/dev/kfd", "/dev/dxg", "/proc/self/task"})
    rules.allow(path, kWriteRights);
}

}  // namespace

int landlock_abi() {
  const int64_t abi =
      syscall(__NR_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  const int64_t wanted = parse_integer(environment_variable("SGEMM_LANDLOCK_ABI")).value_or(abi);
  return int(std::max<int64_t>(0, std::min(abi, wanted)));
}

void restrict_files(const Confinement& confinement) {
  // A rule holds to an inode, and /proc makes new ones for a folder that nobody has open.
  static const Descriptor pinned(open("/proc/self/task", O_PATH | O_CLOEXEC));
  const Ruleset rules(confinement.hidden);
  allow_software(rules, confinement);
  allow_machine_facts(rules);
  if (confinement.uses_gpu) allow_gpus(rules);
  rules.allow(confinement.scratch, kScratchRights);
  rules.enforce();
}

}  // namespace sgemm
