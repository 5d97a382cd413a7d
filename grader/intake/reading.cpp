#include "intake/reading.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "intake/fingerprint.h"
#include "intake/screening.h"
#include "io/text.h"
#include "trial/contenders.h"

namespace sgemm::grader {
namespace {

namespace fs = std::filesystem;

class SubmissionReader {
 public:
  SubmissionReader(const Submission& submission, const Rubric& rubric)
      : submission_(submission), rubric_(rubric), files_(submission) {}

  Handed read() {
    if (!submission_.unreadable.empty()) throw MachineError(submission_.unreadable);
    receipt().late = submission_.late;
    receipt().review = submission_.review;
    for (const std::string& refusal : submission_.refusals) receipt().review.push_back(refusal);
    try {
      const HandedFile& kernel = take(choose_kernel(), receipt().file);
      read_kernel(kernel.entry.path);
      if (rubric_.host) read_host(kernel);
    } catch (const KernelFault& fault) {
      handed_.fault = fault;
    }
    return std::move(handed_);
  }

 private:
  Receipt& receipt() { return handed_.receipt; }

  const HandedFile& take(const Choice& choice, std::string& name) {
    name = choice.file->entry.path;
    receipt().late |= choice.file->late;
    if (!choice.reason.empty()) receipt().notes.push_back(choice.reason);
    if (choice.doubtful)
      receipt().review.push_back("o" + choice.reason.substr(1, choice.reason.size() - 2));
    return *choice.file;
  }

  Choice choose_kernel() {
    std::vector<const HandedFile*> files = files_.all(&FileName::is_kernel);
    if (!submission_.chosen.empty())
      std::erase_if(files,
                    [&](const HandedFile* file) { return file->entry.path != submission_.chosen; });
    if (files.empty()) {
      if (!submission_.refusals.empty())
        throw KernelFault(Status::refused, submission_.refusals.front());
      if (submission_.origins.empty()) throw KernelFault(Status::missing, "nothing was handed in");
      throw KernelFault(Status::missing,
                        formatted("there is no .cl file{}; hand in kernel.cl",
                                  submission_.folder.empty() ? "" : " in " + submission_.folder));
    }
    const auto is_usual = [](const HandedFile& file) {
      return FileName(file.entry.path).is_usual_kernel();
    };
    const size_t count = files.size();
    if (count > 1 &&
        std::ranges::none_of(files, [&](const HandedFile* file) { return is_usual(*file); }))
      drop_parts(files);
    Choice choice =
        choose_file(files, "the kernel", {is_usual, "it is named kernel.cl"}, submission_);
    if (choice.reason.empty() && count > 1)
      choice.reason =
          formatted("Of {} .cl files, {} was taken: it has a kernel, and no other includes it.",
                    count, choice.file->entry.path);
    return choice;
  }

  // Those that have no kernel function, or that another includes.
  void drop_parts(std::vector<const HandedFile*>& files) const {
    constexpr size_t kMostFiles = 20;
    if (files.size() > kMostFiles) return;
    std::set<std::string> parts;
    for (const HandedFile* file : files) {
      try {
        const Source source = files_.source(file->entry.path, "", rubric_.source_bytes);
        const bool has_kernel =
            mentions(source.text(), "__kernel") || mentions(source.text(), "kernel");
        parts.insert(source.files.begin() + (has_kernel ? 1 : 0), source.files.end());
      } catch (const KernelFault&) {
        parts.insert(file->entry.path);
      }
    }
    const auto is_part = [&](const HandedFile* file) { return parts.contains(file->entry.path); };
    if (!std::ranges::all_of(files, is_part)) std::erase_if(files, is_part);
  }

  // Its files are named from its own folder, so that packing it otherwise changes no record.
  void read_kernel(const fs::path& path) {
    const Source source = files_.source(path, path.parent_path(), rubric_.source_bytes);
    if (tokenize(source.text()).empty())
      throw KernelFault(Status::missing, path.string() + " holds no code");
    const Source screened = screen(source, rubric_.forbidden);
    handed_.fingerprint = fingerprint(normalize(source.text()));
    try {
      handed_.kernel = file_contender(path.filename(), screened, read_manifest(path));
    } catch (const InputError& error) {
      receipt().notes.push_back(
          formatted("The manifest is left out, and the launch inferred: {}", error.what()));
      handed_.kernel = file_contender(path.filename(), screened, {});
    }
  }

  Manifest read_manifest(const fs::path& kernel) const {
    constexpr size_t kLongestManifest = 16 << 10;  // bounds the parser's recursion
    auto file = files_.find(fs::path(kernel).replace_extension(".toml"));
    if (!file)
      file = files_.find(kernel.parent_path() / (FileName(kernel.native()).stem + ".toml"));
    if (!file) return {};
    const std::string bytes = files_.bytes(*file);
    if (bytes.size() > kLongestManifest) throw InputError(file->string() + " has more than 16 KiB");
    return parse_manifest(decode_text_file(bytes, *file), *file);
  }

  void read_host(const HandedFile& kernel) {
    if (const auto choice = choose_host_code(submission_, kernel)) {
      handed_.host =
          read_host_code(submission_, take(*choice, receipt().host_file), kernel, rubric_);
    } else {
      receipt().notes.emplace_back(
          "No C or C++ file defines matmul or mat_mul, so the kernel was graded alone.");
    }
  }

  const Submission& submission_;
  const Rubric& rubric_;
  OwnFiles files_;
  Handed handed_;
};

}  // namespace

Handed read_submission(const Submission& submission, const Rubric& rubric) {
  return SubmissionReader(submission, rubric).read();
}

}  // namespace sgemm::grader
