#include "intake/code/own_files.h"

#include <algorithm>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

namespace fs = std::filesystem;

bool leads_out(const SubmittedFile& file) {
  std::error_code error;
  return file.entry.kind == Entry::Kind::link &&
         (file.root.empty() || !lies_within(fs::canonical(file.entry.on_disk, error), file.root) ||
          error);
}

}  // namespace

std::optional<SubmittedFile> OwnFiles::at(const fs::path& path) const {
  const SubmittedFile* latest = nullptr;
  for (const SubmittedFile& file : submission_.files) {
    if (file.entry.path == path &&
        (latest == nullptr || std::pair(file.upload, file.entry.modified) >
                                  std::pair(latest->upload, latest->entry.modified)))
      latest = &file;
  }
  if (latest != nullptr) return *latest;
  // A lone kernel's folder is not listed to its depth.
  const fs::path root = submission_.files.empty() ? "" : submission_.files[0].root;
  if (root.empty() || !is_ordinary_file(root / path)) return std::nullopt;
  return SubmittedFile{.entry = {.path = path, .kind = Entry::Kind::link, .on_disk = root / path},
                       .root = root};
}

std::optional<fs::path> OwnFiles::find(const fs::path& path) const {
  const fs::path wanted = fs::path(replaced(composed(path.native()), "\\", "/")).lexically_normal();
  const std::string name = lowercase(wanted.filename().native());
  if (std::ranges::count(withheld_, name) > 0 ||
      std::ranges::count(withheld_, wanted.parent_path().filename().string()) > 0)
    return std::nullopt;
  std::optional<SubmittedFile> best = at(wanted);
  const auto rank = [&](const SubmittedFile& file) {
    return std::tuple(file.upload, file.entry.path == wanted, file.name().copy);
  };
  for (const SubmittedFile& file : submission_.files) {
    const fs::path own = lowercase(file.entry.path);
    const FileName parts(file.entry.path);
    const bool is_version = own.filename() == name || parts.stem + "." + parts.ending == name;
    if (is_version && own.parent_path() == lowercase(wanted.parent_path().native()) &&
        (!best || rank(file) > rank(*best)))
      best = file;
  }
  return best && !leads_out(*best) ? std::optional(best->entry.path) : std::nullopt;
}

std::string OwnFiles::bytes(const fs::path& path) const { return bytes_of(at(path).value()); }

std::string OwnFiles::bytes_of(const SubmittedFile& file) {
  const std::string& path = file.entry.path;
  const auto refuse = [&](const char* cause) {
    return KernelFault(Cause::refused, formatted("{} {}", path, cause));
  };
  if (file.bytes) return *file.bytes;
  if (leads_out(file))
    throw refuse("is a symbolic link that leads out of the submission; hand in the file itself");
  const fs::path& on_disk = file.entry.on_disk;
  std::error_code ignored;
  if (!on_disk.empty() && !is_ordinary_file(on_disk)) throw refuse("is not an ordinary file");
  if ((on_disk.empty() ? file.entry.size : int64_t(fs::file_size(on_disk, ignored))) >
      kLargestTextBytes)
    throw refuse("is larger than 4 MiB, the limit for a source file");
  if (on_disk.empty())
    throw refuse(
        "is in an archive, and only source files are read from archives; give its name the ending "
        ".h");
  if (access(on_disk.c_str(), R_OK) != 0)
    throw MachineError(formatted("cannot read {}: {}", path, last_system_error()));
  return read_file(on_disk, kLargestTextBytes);
}

Source OwnFiles::source(const std::string& path, const fs::path& folder, int64_t most_bytes) const {
  try {
    Source source = read_kernel_source(path, *this, most_bytes);
    for (std::string& name : source.files)
      name = folder.empty() ? name : fs::path(name).lexically_relative(folder).native();
    return source;
  } catch (const InputError& error) {
    throw KernelFault(Cause::refused, formatted("{}: {}", path, error.what()));
  }
}

std::vector<const SubmittedFile*> OwnFiles::all(bool (FileName::*is_wanted)() const) const {
  std::vector<const SubmittedFile*> files;
  for (const SubmittedFile& file : submission_.files) {
    if ((file.name().*is_wanted)()) files.push_back(&file);
  }
  return files;
}

}  // namespace sgemm::grader
