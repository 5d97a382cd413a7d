#include "intake/code/host_code.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/manifest/tokens.h"
#include "harness/input/decode.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostOtherFiles = 20;

bool defines_function(const std::string& text, std::string_view name) {
  return !function_body(tokenize(text), name).empty();
}

bool defines_entry(const std::string& text) {
  return defines_function(text, "matmul") || defines_function(text, "mat_mul");
}

std::string text_if_readable(const SubmittedFile& file) {
  return decode_text(OwnFiles::readable_bytes(file).value_or(""));
}

// As one text, in which the compiler knows where each line is from.
SandboxFile compilation_unit(const SubmittedFile& file, const OwnFiles& files,
                             const Rubric& rubric) {
  const Source source = files.source(file.entry.path, file.folder(), rubric.source_bytes);
  SandboxFile unit{file.name().ending == "c" ? "c" : "cpp"};
  const SourceLine* last = nullptr;
  for (const SourceLine& line : source.lines) {
    if (last == nullptr || last->file != line.file || last->number + 1 != line.number) {
      unit.text +=
          formatted("#line {} \"{}\"\n", line.number,
                    replaced(replaced(one_line(source.files[line.file]), "\\", "_"), "\"", "_"));
    }
    unit.text.append(line.text).append("\n");
    last = &line;
  }
  return unit;
}

std::vector<std::vector<SandboxFile>> builds_of(const Submission& submission,
                                                const SubmittedFile& host, const Rubric& rubric,
                                                const std::string& adapter) {
  const OwnFiles with_our_headers(submission, {"matmul.h", "mat_mul.h", "util.h", "CL"});
  const OwnFiles with_its_headers(submission, {"CL"});
  std::vector<std::vector<SandboxFile>> builds = {
      {compilation_unit(host, with_our_headers, rubric)}};
  try {
    std::vector<SandboxFile> units = {compilation_unit(host, with_its_headers, rubric)};
    for (const SubmittedFile* file : with_its_headers.all(&FileName::is_host_code)) {
      if (file->folder() != host.folder() || units.size() > kMostOtherFiles) continue;
      const FileName name(file->entry.path);
      const std::string text = text_if_readable(*file);
      const bool is_included =
          contains(units[0].text,
                   formatted("#line 1 \"{}\"", fs::path(file->entry.path).filename().string()));
      const bool is_latest =
          with_its_headers.find(host.folder() / (name.stem + "." + name.ending)) ==
          file->entry.path;
      if (is_latest && !is_included && !defines_entry(text) && !defines_function(text, "main"))
        units.push_back(compilation_unit(*file, with_its_headers, rubric));
    }
    if (units != builds[0]) builds.push_back(units);
  } catch (const KernelFault&) {
    builds.resize(1);  // the others are only a second chance
  }
  for (std::vector<SandboxFile>& units : builds) {
    units[0].text += adapter;
    for (size_t i = 0; i < units.size(); i++)
      units[i].path = formatted("unit-{}.{}", i, units[i].path);
  }
  return builds;
}

void add_kernel_file(HostCode& code, const Source& screened, const std::vector<fs::path>& names) {
  const std::string text =
      formatted("#line {}\n{}", code.kernels.lines.size() + 1, screened.text());
  for (const fs::path& name : names) {
    const bool is_new =
        std::ranges::count(code.kernel_files, name.native(), &SandboxFile::path) == 0;
    if (is_new && !name.empty() && !contains(name.native(), ".."))
      code.kernel_files.push_back({name, text});
  }
  for (const SourceLine& line : screened.lines)
    code.kernels.lines.push_back({line.text, code.kernels.files.size() + line.file, line.number});
  code.kernels.files.insert(code.kernels.files.end(), screened.files.begin(), screened.files.end());
}

// The kernel is kernel.cl whatever its name, and each file also has the name that the host code may
// know.
void add_kernel_files(HostCode& code, const Submission& submission, const SubmittedFile& host,
                      const SubmittedFile& kernel, const Rubric& rubric) {
  const OwnFiles files(submission);
  std::vector<const SubmittedFile*> all = files.all(&FileName::is_kernel);
  std::erase_if(all, [&](const SubmittedFile* file) {
    return file == &kernel || file->folder() != kernel.folder();
  });
  std::ranges::stable_sort(all, std::greater(), &SubmittedFile::upload);
  all.resize(std::min(all.size(), kMostOtherFiles));
  all.insert(all.begin(), &kernel);
  for (const SubmittedFile* file : all) {
    const fs::path path = file->entry.path;
    std::vector<fs::path> names = {path.filename(), FileName(path.native()).stem + ".cl",
                                   path.lexically_relative(host.folder())};
    if (file == &kernel) names.emplace_back("kernel.cl");
    try {
      add_kernel_file(
          code,
          screen(files.source(path, path.parent_path(), rubric.source_bytes), rubric.forbidden),
          names);
    } catch (const KernelFault&) {
      if (file == &kernel) throw;
    }
  }
}

}  // namespace

std::optional<Choice> choose_host_code(const Submission& submission, const SubmittedFile& kernel) {
  const OwnFiles own(submission);
  std::vector<const SubmittedFile*> files = own.all(&FileName::is_host_code);
  // A matmul.c that lacks the function is still taken, so that the student sees its build error.
  std::vector<const SubmittedFile*> named = files;
  std::erase_if(named, [](const SubmittedFile* file) {
    return replaced(file->name().stem, "_", "") != "matmul";
  });
  std::erase_if(files,
                [&](const SubmittedFile* file) { return !defines_entry(text_if_readable(*file)); });
  if (files.empty()) files = named;
  if (files.empty()) return std::nullopt;
  const bool has_usual_name = std::ranges::find_first_of(files, named) != files.end();
  const auto is_preferred = [&](const SubmittedFile& file) {
    return file.folder() == kernel.folder() &&
           (!has_usual_name || std::ranges::count(named, &file) > 0);
  };
  return choose_file(files, "the host code",
                     {is_preferred, "the first has the usual name and place", true}, submission);
}

HostCode read_host_code(const Submission& submission, const SubmittedFile& host,
                        const SubmittedFile& kernel, const Rubric& rubric) {
  const std::string text =
      OwnFiles(submission).source(host.entry.path, "", 4 * rubric.source_bytes).text();
  HostCode code{.functions = {"matmul_initialize", "matmul", "matmul_finalize"}};
  if (defines_function(text, "mat_mul_init") ||
      (defines_function(text, "mat_mul") && !defines_function(text, "matmul")))
    code = {.starts_with_matrices = true,
            .functions = {"mat_mul_init", "mat_mul", "mat_mul_final"}};
  const std::string adapter = formatted(
      "\n#define SGEMM_MAT_MUL {:d}\n#define SGEMM_HAS_FIRST {:d}\n#define SGEMM_HAS_LAST "
      "{:d}\n#line 1 \"the harness\"\n{}",
      code.starts_with_matrices, mentions(text, code.functions[0]),
      mentions(text, code.functions[2]), embedded_file("data/harness/adapter.h"));
  code.builds = builds_of(submission, host, rubric, adapter);
  add_kernel_files(code, submission, host, kernel, rubric);
  return code;
}

}  // namespace sgemm::grader
