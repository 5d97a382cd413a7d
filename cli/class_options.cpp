#include "class_options.h"

#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "publish/reports.h"
#include "record/store.h"

namespace sgemm {
namespace {

std::optional<double> read_out_of(const Arguments& arguments) {
  const auto text = arguments.get("out-of");
  const auto points = text ? grader::parse_points(*text) : std::nullopt;
  if (text && !(points > 0))
    throw InputError("--out-of must be a number of points above 0, not " + quote(*text));
  return points;
}

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

}  // namespace

std::vector<Option> class_options() {
  return {{"Class", "dry-run", "", "Show who is matched with what, and run nothing"},
          {"Class", "roster", "FILE.csv", "The students; those who handed in nothing are missing"},
          {"Class", "folder", "NAME",
           "Take the code in folders of this name, where a repository has several assignments"},
          {"Class", "single", "", "PATH is one submission, whatever it holds"},
          {"Class", "overrides", "FILE.csv",
           "Your own decisions, by id and with reasons (default: overrides.csv in --out)"},
          {"Export", "gradebook", "FILE.csv",
           "Canvas's gradebook or Moodle's worksheet, of which --out gets a filled copy"},
          {"Export", "column", "NAME", "Its column for the grades, by name or number"},
          {"Export", "out-of", "POINTS", "What a full score is written as in it"},
          {"Export", "gradescope", "FILE.json", "Write Gradescope's results for one submission"},
          visibility_option()};
}

Option visibility_option() {
  return {"Export", "visibility", "WHEN",
          "Of Gradescope's results: visible (default), after_due_date, after_published or hidden"};
}

std::string read_visibility(const Arguments& arguments) {
  std::string text = arguments.get("visibility").value_or("visible");
  if (std::ranges::count(std::array{"visible", "after_due_date", "after_published", "hidden"},
                         text) == 0)
    throw InputError(
        "--visibility must be visible, after_due_date, after_published or hidden, not " +
        quote(text));
  return text;
}

ClassFiles::ClassFiles(const Arguments& arguments, const grader::Rubric& rubric,
                       const std::filesystem::path& out)
    : out_(out) {
  for (const std::string name : {"column", "out-of"}) {
    if (arguments.has(name) && !arguments.has("gradebook"))
      throw InputError(formatted("--{} describes a gradebook; name it with --gradebook", name));
  }
  if (const auto path = arguments.get("roster")) roster_ = grader::read_roster(*path);
  if (const auto path = arguments.get("gradebook")) {
    if (arguments.has("quick"))
      throw InputError(
          "the scores of --quick are only a first look, and do not go into a gradebook; leave one "
          "of the two out");
    if (same_file(*path, out / grader::kGradebookFile) || same_file(*path, out / "grades.csv"))
      throw InputError(quote(*path) +
                       " would be overwritten; move the platform's export out of --out");
    gradebook.emplace(gradebook_list_.emplace(grader::read_roster(*path)),
                      grader::GradebookChoices{arguments.get("column").value_or(""), rubric.title,
                                               rubric.max_score(), read_out_of(arguments)});
  }
  const grader::Sorting sorting{out, arguments.has("single") || arguments.has("gradescope"),
                                arguments.get("folder").value_or("")};
  enrolment = grader::enrol_class(
      arguments.positional()[0], sorting,
      {roster_ ? &*roster_ : nullptr, gradebook_list_ ? &*gradebook_list_ : nullptr,
       read_all_overrides(arguments)});
  if (arguments.has("gradescope") && enrolment.students.size() > 1)
    throw InputError("--gradescope is for one submission; leave the roster out");
}

std::vector<grader::Override> ClassFiles::read_all_overrides(const Arguments& arguments) {
  std::error_code ignored;
  if (const auto path = arguments.get("overrides")) {
    named_overrides_ = *path;
  } else if (!out_.empty()) {
    named_overrides_ = grader::remembered_overrides(out_ / "records");
  }
  std::vector<grader::Override> overrides;
  if (!named_overrides_.empty()) overrides = grader::read_overrides(named_overrides_);
  const std::filesystem::path usual = out_ / "overrides.csv";
  if (!out_.empty() && std::filesystem::exists(usual, ignored) &&
      !same_file(usual, named_overrides_))
    std::ranges::move(grader::read_overrides(usual), std::back_inserter(overrides));
  return overrides;
}

void ClassFiles::remember_overrides() const {
  if (!named_overrides_.empty()) grader::remember_overrides(out_ / "records", named_overrides_);
}

}  // namespace sgemm
