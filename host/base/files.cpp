#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

std::string cannot(std::string_view verb, const fs::path& path, const std::string& reason) {
  return formatted("cannot {} {}: {}", verb, quote(path.string()), reason);
}

// A pipe or a device such as /dev/null must be written to, not replaced.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// What cannot be copied leaves the new file more private than the old, and never less.
void copy_permissions(const fs::path& from, const struct stat& old, const Descriptor& file) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  const bool keeps_group = fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                           fchown(file.get(), uid_t(-1), old.st_gid) == 0;
  fremovexattr(file.get(), kAccessList);  // which it may have from its folder
  std::array<char, 4096> list{};
  const ssize_t bytes = getxattr(from.c_str(), kAccessList, list.data(), list.size());
  const bool has_list = bytes > 0 || (bytes < 0 && errno == ERANGE);
  if (keeps_group && bytes > 0 && fsetxattr(file.get(), kAccessList, list.data(), bytes, 0) == 0)
    return;
  fchmod(file.get(), old.st_mode & (keeps_group && !has_list ? 0777 : 0707));
}

fs::path xdg_folder(const char* variable, const char* in_home) {
  const fs::path chosen = environment_variable(variable);
  if (chosen.is_absolute()) return chosen / "sgemm";
  return fs::path("/") / environment_variable("HOME") / in_home / "sgemm";
}

}  // namespace

std::string last_system_error() { return std::generic_category().message(errno); }

bool path_exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

bool is_ordinary_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_name_taken(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

std::string read_file(const fs::path& path, int64_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError(cannot("read", path, last_system_error()));
  std::string bytes;
  std::array<char, 65536> chunk{};
  for (ssize_t count = 0; (count = read(file.get(), chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno != EINTR) throw InputError(cannot("read", path, last_system_error()));
    if (count > 0) bytes.append(chunk.data(), count);
    if (std::ssize(bytes) > max_bytes) {
      throw InputError(cannot("read", path, "the limit is " + format_bytes(double(max_bytes))));
    }
  }
  return bytes;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (!path.has_filename() || fs::is_directory(path, ignored)) {
    throw InputError(cannot("write", path, "give the name of a file, not of a folder"));
  }
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (access((is_stream(path) ? path : folder / ".").c_str(), W_OK) != 0) {
    throw InputError(cannot("write", path, last_system_error()));
  }
}

bool can_write_in(const fs::path& folder) {
  std::error_code ignored;
  fs::path nearest = fs::absolute(folder, ignored);
  while (nearest.has_relative_path() && !fs::exists(nearest, ignored))
    nearest = nearest.parent_path();
  return !folder.empty() && fs::is_directory(nearest, ignored) &&
         access(nearest.c_str(), W_OK) == 0;
}

bool write_all(const Descriptor& file, std::initializer_list<std::string_view> parts) {
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const ssize_t count = write(file.get(), part.data(), part.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) part.remove_prefix(count);
    }
  }
  return true;
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (stream && write_all(stream, parts)) return;
    throw MachineError(cannot("write", path, last_system_error()));
  }
  std::error_code ignored;
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path) : path;
  const fs::path draft = formatted("{}.{}.tmp", target.string(), gettid());
  struct stat old {};
  const bool replaces = stat(target.c_str(), &old) == 0;
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                             replaces ? 0600 : 0666));
  if (file && replaces) copy_permissions(target, old, file);
  if (file && write_all(file, parts) && fsync(file.get()) == 0 &&
      rename(draft.c_str(), target.c_str()) == 0) {
    return;
  }
  const std::string reason = last_system_error();
  unlink(draft.c_str());
  throw MachineError(cannot("write", path, reason));
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw MachineError(cannot("create the folder", folder, error.message()));
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path cache_directory() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }
fs::path data_directory() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }

bool is_same_path(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return weakly_canonical(absolute(a), ignored) == weakly_canonical(absolute(b), ignored);
}

}  // namespace sgemm
