#include "exchange/t1_source.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/kernel_file.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

fs::path locate_kernel_file(const std::string& name, const fs::path& t1_path) {
  const fs::path own = t1_path.has_parent_path() ? t1_path.parent_path() : ".";
  const fs::path above = (own / "..").lexically_normal();
  for (const fs::path& folder : {fs::path("."), own, above}) {
    if (is_ordinary_file(folder / name)) return folder / name;
  }
  throw InputError(formatted(
      "KernelFile names {}, which is not in the working folder, in the T1 file's folder, or in the "
      "one above that; change that line to the kernel's path",
      quote(name)));
}

// CLBlast keeps each file between two lines that make it a string of C++.
std::string text_of_part(const fs::path& path) {
  Source source = read_kernel_source(path);
  for (SourceLine& line : source.lines) {
    if (trim(line.text) == "R\"(" || trim(line.text) == ")\"") line.text.clear();
  }
  return source.text();
}

std::string unnumbered_stem(const fs::path& path) {
  const std::string stem = path.stem();
  return stem.substr(0, stem.find_last_not_of("0123456789") + 1);
}

// What a KernelFile that lacks the kernel may have meant: itself, the earlier parts of a numbered
// series beside it, and the file with the kernel. Empty if no file there has it.
std::vector<fs::path> files_meant(const fs::path& named, const std::string& entry) {
  constexpr size_t kMostFiles = 200;
  const std::set<fs::path> endings = {named.extension(), ".cl", ".opencl"};
  std::vector<fs::path> beside;
  std::error_code ignored;
  for (const fs::directory_entry& each : fs::directory_iterator(named.parent_path(), ignored)) {
    if (endings.contains(each.path().extension()) && each.path().filename() != named.filename())
      beside.push_back(each.path());
  }
  // So that part10 follows part9.
  std::ranges::sort(beside, {}, [](const fs::path& path) {
    return std::tuple(unnumbered_stem(path), path.string().size(), path);
  });
  beside.resize(std::min(beside.size(), kMostFiles));
  for (const fs::path& holder : beside) {
    const Source source = result_of([&] { return read_kernel_source(holder); }).value_or(Source{});
    const std::string text = source.text();
    if (function_body(tokenize(text), entry).empty()) continue;
    const std::string first = read_kernel_source(named).text();
    if (contains(text, trim(first))) return {holder};
    std::vector<fs::path> parts = {named};
    for (const fs::path& part : beside) {
      if (unnumbered_stem(part) == unnumbered_stem(holder)) parts.push_back(part);
      if (part == holder) break;
    }
    return parts;
  }
  return {};
}

[[noreturn]] void refuse_kernel_file(const std::string& name, const fs::path& found,
                                     const std::string& entry) {
  const std::string cause =
      formatted("KernelFile names {}, which has no kernel {}", quote(name), quote(entry));
  const std::vector<fs::path> meant = files_meant(found, entry);
  if (meant.empty())
    throw InputError(cause + "; change that line to the file that has it, or correct KernelName");
  std::vector<std::string> names;
  names.reserve(meant.size());
  for (const fs::path& path : meant)
    names.push_back('"' + fs::path(name).replace_filename(path.filename()).string() + '"');
  throw InputError(
      formatted("{}, though {} beside it has; {}change that line to\n  \"KernelFile\": {},", cause,
                quote(meant.back().filename().string()),
                names.size() > 1 ? "sgemm joins a list of files, so " : "",
                names.size() > 1 ? "[" + join(names, ", ") + "]" : names[0]));
}

}  // namespace

T1Source read_t1_source(const nlohmann::json& kernel_file, const std::string& entry,
                        const fs::path& t1_path) {
  const nlohmann::json names =
      kernel_file.is_array() ? kernel_file : nlohmann::json::array({kernel_file});
  if (names.empty() || !std::all_of(names.begin(), names.end(),
                                    [](const nlohmann::json& name) { return name.is_string(); }))
    throw InputError("KernelFile must hold a file's name, or a list of them");
  T1Source source;
  std::string name;
  for (const nlohmann::json& each : names) {
    name = replaced(each.get<std::string>(), "\\", "/");
    source.path = locate_kernel_file(name, t1_path);
    source.text += text_of_part(source.path) + "\n";
  }
  // A macro may paste the name together.
  if (!entry.empty() && !mentions(source.text, entry) && !mentions(source.text, "##"))
    refuse_kernel_file(name, source.path, entry);
  if (kernel_file.is_array()) source.path.clear();
  return source;
}

}  // namespace sgemm
