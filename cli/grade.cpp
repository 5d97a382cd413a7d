#include <pwd.h>

#include <algorithm>

#include "class_options.h"
#include "core/error.h"
#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "grading/grading.h"
#include "options.h"
#include "publish/reports.h"
#include "report/terminal_progress.h"
#include "rubric/rubric_file.h"
#include "trial/limits.h"
#include "worker/linux/host_memory.h"
#include "worker/linux/sandbox.h"

namespace sgemm {
namespace {

std::vector<Option> grade_options() {
  std::vector<Option> options = {
      {"", "out", "DIR", "The folder for the grades, the pages and the records"},
      {"", "rubric", "FILE", "A TOML rubric, or course (default: one sized to the device)"},
      {"", "quick", "", "Use small shapes, for a first look"},
      {"", "again", "ID", "Grade this submission afresh; repeat it for more"},
      device_option(),
      {"", "jobs", "N", "Submissions to check at once (default: the cores, up to 8)"},
      {"", "timeout", "SECONDS",
       "The limit for each build and each launch, in place of the rubric's"},
      {"Sandbox", "allow-read", "DIR",
       "A folder that the driver needs to read; repeat it for more"},
      {"Sandbox", "no-sandbox", "", "Run submissions with all of your rights"},
      {"Sandbox", "user", "NAME", "As root: run submissions as this user"}};
  std::ranges::move(class_options(), std::back_inserter(options));
  return options;
}

Confinement read_confinement(const Arguments& arguments, const std::filesystem::path& out) {
  Confinement confinement{.sandboxed = !arguments.has("no-sandbox")};
  if (const std::string obstacle = sandbox_obstacle(); confinement.sandboxed && !obstacle.empty()) {
    throw MachineError(
        formatted("this system cannot sandbox submissions: {}. Use another machine or, if you "
                  "trust every one "
                  "of them with all of your rights, give --no-sandbox",
                  obstacle));
  }
  std::error_code error;
  for (const std::string& folder : arguments.all("allow-read")) {
    confinement.readable.push_back(std::filesystem::canonical(folder, error));
    if (error) throw InputError(formatted("--allow-read {}: {}", quote(folder), error.message()));
  }
  for (const std::filesystem::path path :
       {arguments.positional()[0], out.string(), environment_variable("HOME")}) {
    if (!path.empty()) confinement.hidden.push_back(std::filesystem::absolute(path, error));
  }
  for (const char* name : {"roster", "gradebook", "overrides"}) {
    if (const auto path = arguments.get(name))
      confinement.hidden.push_back(std::filesystem::absolute(*path, error));
  }
  if (const auto name = arguments.get("user")) {
    const passwd* const user = getpwnam(name->c_str());
    if (user == nullptr || user->pw_uid == 0 || geteuid() != 0)
      throw InputError(
          "--user is for root, and must name another user of this machine, such as nobody");
    confinement.user = user->pw_uid;
    confinement.group = user->pw_gid;
  }
  return confinement;
}

// As many as asked for, or as the memory holds.
int jobs_that_fit(const Arguments& arguments, const grader::Assignment& assignment) {
  const int jobs = read_jobs(arguments);
  if (arguments.has("jobs")) return jobs;
  int64_t bytes = 0;
  for (const Shape& shape : assignment.rubric.all_shapes()) bytes = std::max(bytes, shape.bytes());
  // Each has up to three workers, with a driver and a copy of the matrices.
  const int64_t each = 3 * (bytes + 384 * kMebibyte);
  const int64_t room = std::min(available_host_bytes(), assignment.settings.device.memory_bytes);
  return int(std::clamp<int64_t>(room / each, 1, jobs));
}

grader::Assignment read_assignment(const Arguments& arguments, grader::Enrolment& enrolment,
                                   grader::Rubric rubric, const std::filesystem::path& out) {
  grader::Assignment assignment{.enrolment = enrolment};
  for (const std::string& id : arguments.all("again"))
    assignment.again.push_back(enrolment.named(id, "--again").submission.id);
  if (arguments.has("timeout")) rubric.timeout_seconds = read_seconds(arguments, "timeout");
  read_jobs(arguments);
  assignment.confinement = read_confinement(arguments, out);

  assignment.settings = read_settings(arguments, {});
  assignment.settings.timeout_seconds.reset();
  assignment.rubric =
      grader::fit_to_device(rubric, assignment.settings.device, arguments.has("quick"));
  for (const Shape& shape : assignment.rubric.all_shapes())
    require_room(shape, assignment.settings.device, available_host_bytes());
  assignment.jobs = jobs_that_fit(arguments, assignment);
  return assignment;
}

void show_dry_run(const Arguments& arguments, const ClassFiles& files,
                  const grader::Rubric& rubric) {
  grader::Grades grades = grader::look_at_class(files.enrolment, rubric);
  if (files.gradebook) grades.gradebook = {files.gradebook->heading()};
  print(arguments.has("json") ? grader::dry_run_json(grades) : grader::dry_run_text(grades));
}

}  // namespace

int grade_command(const Words& words) {
  const Arguments arguments(
      "grade PATH --out DIR [options]\n\nPATH is Canvas's or Moodle's download, or a folder or "
      "archive with an entry for each student;\n"
      "or it is one submission. The same command goes on from where it was stopped, and grades "
      "only\nwhat has changed.",
      grade_options(), words);
  if (arguments.shows_help()) return kExitDone;
  if (arguments.positional().size() != 1 || !(arguments.has("out") || arguments.has("dry-run"))) {
    throw InputError(
        "give one download, folder or kernel, and a folder for the results, as in: sgemm grade "
        "submissions.zip --out results");
  }
  const std::filesystem::path out = arguments.has("out") ? read_folder(arguments, "") : "";
  const auto rubric_file = arguments.get("rubric");
  const grader::Rubric rubric = rubric_file ? grader::read_rubric(*rubric_file) : grader::Rubric{};
  const std::string visibility = read_visibility(arguments);
  ClassFiles files(arguments, rubric, out);
  if (arguments.has("dry-run")) {
    show_dry_run(arguments, files, rubric);
    return kExitDone;
  }
  const grader::Assignment assignment = read_assignment(arguments, files.enrolment, rubric, out);

  TerminalProgress progress;
  const grader::Store store(out / "records", progress);
  const auto gradescope = arguments.get("gradescope");
  if (gradescope) require_writable(*gradescope);
  files.remember_overrides();
  grader::Grades grades = grader::grade_class(assignment, store, progress);
  grader::publish(grades, files.gradebook ? &*files.gradebook : nullptr, out);
  if (gradescope) write_file(*gradescope, {grader::gradescope_results(grades, visibility)});
  std::error_code ignored;
  if (!files.gradebook && std::filesystem::exists(out / grader::kGradebookFile, ignored))
    progress.announce(
        formatted("warning: {} is from an earlier run; give --gradebook to fill it in anew",
                  quote((out / grader::kGradebookFile).string())));
  progress.clear();
  print(arguments.has("json") ? grader::grades_json(grades) : grader::grades_text(grades, out));
  return kExitDone;
}

}  // namespace sgemm
