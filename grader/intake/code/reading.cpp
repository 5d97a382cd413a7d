#include "intake/code/reading.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "harness/trial/candidates.h"
#include "intake/code/course_code.h"
#include "intake/code/fingerprint.h"
#include "intake/code/screening.h"
#include "intake/download/download.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

namespace fs = std::filesystem;

using Files = std::vector<const SubmittedFile*>;

bool has_usual_name(const SubmittedFile& file) { return file.name().is_usual_kernel(); }

// Drops the unwanted files, unless that would leave none.
void drop_files(Files& files, const std::function<bool(const SubmittedFile*)>& is_unwanted) {
  if (!std::ranges::all_of(files, is_unwanted)) std::erase_if(files, is_unwanted);
}

// What the folders on a file's path say of it, if they are named as the title is: hw4 for HW5.
enum class Homework { unsaid, own, other };

Homework homework_of(const SubmittedFile& file, const std::string& title) {
  Homework found = Homework::unsaid;
  for (const auto& [word, number] : numbered_words(file.folder().native())) {
    for (const auto& wanted : numbered_words(title)) {
      if (word.empty() || word != wanted.first) continue;
      if (number != wanted.second) return Homework::other;
      found = Homework::own;
    }
  }
  return found;
}

bool is_untouched_skeleton(const SubmittedFile* file) {
  return has_usual_name(*file) && is_starter_kernel(OwnFiles::readable_bytes(*file).value_or(""));
}

std::string as_sentence(const std::string& clause) {
  return char(std::toupper(uint8_t(clause[0]))) + clause.substr(1) + ".";
}

class SubmissionReader {
 public:
  SubmissionReader(const Submission& submission, const Rubric& rubric)
      : submission_(submission), rubric_(rubric), files_(submission) {}

  SubmittedCode read() {
    if (!submission_.unreadable.empty()) throw MachineError(submission_.unreadable);
    receipt().late = submission_.late;
    for (const std::string& reason : submission_.doubts) doubt(reason);
    if (submission_.chosen.empty()) {
      for (const std::string& refusal : submission_.refusals) doubt(refusal);
    }
    try {
      const SubmittedFile& kernel = take(choose_kernel(), receipt().file);
      read_kernel(kernel.entry.path);
      if (rubric_.host) read_host(kernel);
    } catch (const KernelFault& fault) {
      code_.fault = fault;
    }
    if (rubric_.late_cost > 0 && !receipt().late && !receipt().file.empty() &&
        !submission_.unclear_lateness.empty())
      doubt(submission_.unclear_lateness);
    return std::move(code_);
  }

 private:
  Receipt& receipt() { return code_.receipt; }

  void doubt(const std::string& reason) {
    receipt().review.push_back(reason);
    receipt().doubtful = true;
  }

  const SubmittedFile& take(const Choice& choice, std::string& name) {
    name = choice.file->entry.path;
    receipt().late |= choice.file->late;
    if (!choice.reason.empty()) receipt().notes.push_back(as_sentence(choice.reason));
    if (choice.doubtful) doubt(choice.reason);
    return *choice.file;
  }

  [[noreturn]] void report_no_kernel() {
    if (!submission_.refusals.empty())
      throw KernelFault(Cause::refused, submission_.refusals.front());
    if (submission_.origins.empty()) throw KernelFault(Cause::missing, "nothing was handed in");
    const Files suspects =
        submission_.folder.empty() ? files_.all(&FileName::may_hide_kernel) : Files{};
    if (!submission_.overlooked.empty()) {
      doubt("no kernel was found, but " + submission_.overlooked);
    } else if (!suspects.empty()) {
      doubt(formatted("there is no .cl file, but the work may be in {}", suspects[0]->entry.path));
    }
    throw KernelFault(Cause::missing,
                      formatted("there is no .cl file{}; hand in kernel.cl",
                                submission_.folder.empty() ? "" : " in " + submission_.folder));
  }

  Choice choose_kernel() {
    Files files = files_.all(&FileName::is_kernel);
    if (!submission_.chosen.empty())
      std::erase_if(
          files, [&](const SubmittedFile* file) { return file->entry.path != submission_.chosen; });
    if (files.empty()) report_no_kernel();
    const size_t count = files.size();
    const auto is_misplaced = [&](const SubmittedFile* file) {
      return submission_.chosen.empty() && submission_.folder.empty() &&
             homework_of(*file, rubric_.title) == Homework::other;
    };
    const auto is_well_placed = [&](const SubmittedFile* file) {
      return homework_of(*file, rubric_.title) == Homework::own;
    };
    if (count > 1) {
      drop_parts(files);
      if (std::ranges::any_of(files, is_well_placed)) drop_files(files, is_misplaced);
      drop_files(files, is_untouched_skeleton);
      drop_files(files, [&](const SubmittedFile* file) { return is_handout(*file); });
    }
    Choice choice =
        choose_file(files, "the kernel", {has_usual_name, "it is named kernel.cl"}, submission_);
    const std::string& path = choice.file->entry.path;
    if (!choice.doubtful && has_usual_name(*choice.file)) receipt().runner_up = choice.runner_up;
    if (is_misplaced(choice.file))
      doubt(
          formatted("the folder of {} suggests that the file is for a different assignment from {}",
                    path, rubric_.title));
    if (choice.reason.empty() && count > 1)
      choice.reason = formatted(
          "of {} .cl files, {} was taken: each of the others is a header, the starter kernel, or "
          "for another assignment",
          count, path);
    return choice;
  }

  bool is_handout(const SubmittedFile& file) const {
    if (!rubric_.handout) return false;
    const auto source = result_of<KernelFault>(
        [&] { return files_.source(file.entry.path, "", rubric_.source_bytes); });
    return source && fingerprint(normalize(source->text())) == handout_fingerprint(rubric_);
  }

  // Drops the files that have no kernel function, or that another file includes.
  void drop_parts(Files& files) const {
    constexpr size_t kMostFiles = 20;
    if (files.size() > kMostFiles) return;
    std::set<std::string> parts;
    for (const SubmittedFile* file : files) {
      try {
        const Source source = files_.source(file->entry.path, "", rubric_.source_bytes);
        const bool has_kernel =
            mentions(source.text(), "__kernel") || mentions(source.text(), "kernel");
        parts.insert(source.files.begin() + (has_kernel ? 1 : 0), source.files.end());
      } catch (const KernelFault&) {
        continue;  // it may still be the one that was meant
      }
    }
    drop_files(files, [&](const SubmittedFile* file) {
      return parts.contains(file->entry.path) && !has_usual_name(*file);
    });
  }

  // Its files are named from its own folder, so that packing it otherwise changes no record.
  void read_kernel(const fs::path& path) {
    const Source source = files_.source(path, path.parent_path(), rubric_.source_bytes);
    if (tokenize(source.text()).empty())
      throw KernelFault(Cause::missing, path.string() + " holds no code");
    const Source screened = screen(with_defines(source, rubric_.defines), rubric_.forbidden);
    for (const SubmittedFile& file : submission_.files) {
      const std::string name = fs::path(file.entry.path).lexically_relative(path.parent_path());
      receipt().late |=
          file.late && std::count(source.files.begin() + 1, source.files.end(), name) > 0;
    }
    code_.text = source.text();
    code_.fingerprint = fingerprint(normalize(code_.text));
    code_.handed_out = handed_out_kernels(source, rubric_);
    receipt().defines = define_options(source, rubric_.defines);
    try {
      code_.kernel = file_candidate(path.filename(), screened, read_manifest(path));
    } catch (const InputError& error) {
      receipt().notes.push_back(formatted(
          "The manifest is left out because it has a mistake, so the launch was inferred: {}",
          error.what()));
      receipt().review.emplace_back(
          "the kernel's manifest has a mistake, so the kernel was graded without it");
      code_.kernel = file_candidate(path.filename(), screened, {});
    }
  }

  Manifest read_manifest(const fs::path& kernel) {
    constexpr size_t kLongestManifest = 16 << 10;  // bounds the parser's recursion
    auto file = files_.find(fs::path(kernel).replace_extension(".toml"));
    if (!file)
      file = files_.find(kernel.parent_path() / (FileName(kernel.native()).stem + ".toml"));
    if (!file) return {};
    const std::string bytes = files_.bytes(*file);
    if (bytes.size() > kLongestManifest)
      throw InputError(file->string() + " is larger than 16 KiB, the limit for a manifest");
    Manifest manifest = parse_manifest(decode_text_file(bytes, *file), *file);
    for (const auto& [name, value] : manifest.defines) {
      // It would come before the screen.
      if (is_screened_word(value, rubric_.forbidden))
        throw InputError(formatted("{} defines {} as {}, which is not allowed", file->string(),
                                   name, quote(value)));
    }
    if (manifest.pads())
      receipt().notes.emplace_back(
          "The manifest's pad is left out, because the rubric decides whether sizes are padded.");
    manifest.pad.clear();
    manifest.infers_pad = false;
    return manifest;
  }

  void read_host(const SubmittedFile& kernel) {
    if (const auto choice = choose_host_code(submission_, kernel)) {
      code_.host = read_host_code(submission_, take(*choice, receipt().host_file), kernel, rubric_);
      receipt().defines.clear();
    } else {
      receipt().notes.emplace_back(
          formatted("No C or C++ file defines matmul or mat_mul, so the kernel was graded alone{}.",
                    rubric_.padding ? ", with nothing to pad its matrices" : ""));
    }
  }

  const Submission& submission_;
  const Rubric& rubric_;
  OwnFiles files_;
  SubmittedCode code_;
};

}  // namespace

SubmittedCode read_submission(const Submission& submission, const Rubric& rubric) {
  return SubmissionReader(submission, rubric).read();
}

}  // namespace sgemm::grader
