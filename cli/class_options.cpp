#include "class_options.h"

#include <algorithm>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "check/record_store.h"
#include "harness/input/decode.h"
#include "intake/download/names.h"
#include "publish/earlier_grades.h"
#include "publish/reports.h"

namespace sgemm {
namespace {

std::optional<double> read_out_of(const Arguments& arguments) {
  const auto text = arguments.get("out-of");
  const auto points = text ? grader::parse_points(*text) : std::nullopt;
  if (text && !(points > 0))
    throw InputError("--out-of must be a number of points above 0, not " + quote(*text));
  return points;
}

std::string read_encoding(const Arguments& arguments, const std::string& option) {
  const auto name = arguments.get(option);
  if (name && (name->empty() || recode("kernel.cl", *name) != "kernel.cl"))
    throw InputError(
        formatted("--{} must be an encoding such as GBK, Big5, CP932, CP949, "
                  "CP850 or CP1252, not {}; `iconv -l` lists them",
                  option, quote(*name)));
  return name.value_or("");
}

std::string read_table_encoding(const Arguments& arguments) {
  if (arguments.has("table-encoding")) return read_encoding(arguments, "table-encoding");
  // A Windows that writes its zips in one of these writes its tables in another encoding.
  const std::string of_names = read_encoding(arguments, "names-encoding");
  return grader::is_among(lowercase(of_names), {"cp437", "cp850", "cp852", "cp866"}) ? ""
                                                                                     : of_names;
}

// The path of the --overrides file is about to be saved in `note`.
void require_own_note(const std::filesystem::path& note) {
  if (!path_exists(note)) return;
  const std::string bytes = read_file(note);
  if (!contains(bytes, "\"format\"") || !contains(bytes, "\"file\""))
    throw InputError(
        formatted("the results would replace {}, which sgemm did not write; move it away, or name "
                  "another --out",
                  quote(note.string())));
}

}  // namespace

std::vector<Option> class_options() {
  return {{"Class", "dry-run", "",
           "Show who is matched with what, and the near copies, and run nothing"},
          {"Class", "roster", "FILE.csv",
           "The list of students; any who handed in nothing get the status missing"},
          {"Class", "groups", "FILE.csv",
           "Who works with whom, such as Canvas's export of a group set"},
          {"Class", "names-encoding", "NAME",
           "The encoding of file names in old zips, such as GBK (default: a guess)"},
          {"Class", "table-encoding", "NAME",
           "The encoding of tables that are not Unicode, such as CP1252"},
          {"Class", "folder", "NAME",
           "Take the code in folders of this name, where a repository has several assignments"},
          {"Class", "single", "", "Treat PATH as one submission, whatever it holds"},
          {"Class", "overrides", "FILE.csv",
           "Scores and files that you set by hand (default: overrides.csv in --out)"},
          {"Export", "gradebook", "FILE.csv",
           "Canvas's gradebook or Moodle's worksheet; a filled copy is written to --out"},
          {"Export", "column", "NAME", "The gradebook's column for the grades, by name or number"},
          {"Export", "out-of", "POINTS", "The points that a full score is worth in the gradebook"},
          {"Export", "gradescope", "FILE.json", "Write Gradescope's results for one submission"},
          visibility_option()};
}

Option visibility_option() {
  return {"Export", "visibility", "WHEN",
          "When Gradescope shows results: visible (default), after_due_date, after_published or "
          "hidden"};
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

void require_gradescope_file(const Arguments& arguments, const std::filesystem::path& out) {
  const auto path = arguments.get("gradescope");
  if (!path) return;
  const bool is_report = is_same_path(*path, out / "grades.json");
  const bool is_there = is_ordinary_file(*path);
  if (is_report || (is_there && !grader::is_gradescope_results(read_file(*path))))
    throw InputError(formatted(
        "--gradescope would replace {}, which is not Gradescope's results; name another file",
        quote(*path)));
}

ClassFiles::ClassFiles(const Arguments& arguments, const grader::Rubric& rubric,
                       const std::filesystem::path& out)
    : out_(out), table_encoding_(read_table_encoding(arguments)) {
  for (const std::string name : {"column", "out-of"}) {
    if (arguments.has(name) && !arguments.has("gradebook"))
      throw InputError(formatted("--{} describes a gradebook; name it with --gradebook", name));
  }
  if (arguments.has("visibility") && !arguments.has("gradescope"))
    throw InputError(
        "--visibility applies only to Gradescope's results; name their file with --gradescope");
  if (const auto path = arguments.get("roster"))
    roster_ = grader::read_roster(inputs.emplace_back(*path), table_encoding_);
  if (const auto path = arguments.get("groups"))
    groups_ = grader::read_groups(inputs.emplace_back(*path), table_encoding_);
  if (const auto path = arguments.get("gradebook")) {
    if (arguments.has("quick"))
      throw InputError(
          "the scores of --quick are not final, so they cannot go into a gradebook; leave out "
          "--quick or --gradebook");
    gradebook.emplace(
        gradebook_list_.emplace(grader::read_roster(inputs.emplace_back(*path), table_encoding_)),
        grader::GradebookChoices{arguments.get("column").value_or(""), rubric.title,
                                 rubric.max_score(), read_out_of(arguments)});
  }
  const grader::DownloadOptions options{out, arguments.has("single") || arguments.has("gradescope"),
                                        arguments.get("folder").value_or(""),
                                        read_encoding(arguments, "names-encoding")};
  enrolment = grader::enrol_class(
      arguments.positional()[0], options,
      {roster_ ? &*roster_ : nullptr, gradebook_list_ ? &*gradebook_list_ : nullptr,
       read_all_overrides(arguments, rubric.max_score()), groups_ ? &*groups_ : nullptr,
       out.empty() ? std::vector<grader::EarlierGrade>{} : grader::earlier_list(out),
       arguments.all("again")});
  if (arguments.has("gradescope") && enrolment.students.size() > 1)
    throw InputError("--gradescope is for one submission; leave the roster out");
}

std::vector<grader::Override> ClassFiles::read_all_overrides(const Arguments& arguments,
                                                             double max_score) {
  std::error_code ignored;
  if (const auto path = arguments.get("overrides")) {
    named_overrides_ = *path;
    if (!out_.empty()) require_own_note(out_ / "records" / "overrides.json");
  } else if (!out_.empty()) {
    named_overrides_ = grader::remembered_overrides(out_ / "records");
  }
  std::vector<grader::Override> overrides;
  const auto read = [&](const std::filesystem::path& path) {
    std::ranges::move(grader::read_overrides(inputs.emplace_back(path), max_score, table_encoding_),
                      std::back_inserter(overrides));
  };
  if (!named_overrides_.empty()) read(named_overrides_);
  const std::filesystem::path usual = out_ / "overrides.csv";
  if (!out_.empty() && path_exists(usual) &&
      !std::filesystem::equivalent(usual, named_overrides_, ignored))
    read(usual);
  return overrides;
}

void ClassFiles::remember_overrides() const {
  if (!named_overrides_.empty()) grader::remember_overrides(out_ / "records", named_overrides_);
}

}  // namespace sgemm
