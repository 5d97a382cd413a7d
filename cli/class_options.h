#pragma once

#include "arguments.h"
#include "intake/roster/enrolment.h"
#include "intake/roster/gradebook.h"
#include "intake/rubric/rubric.h"

// The options that say who is in a class, and where the grades go.
namespace sgemm {

std::vector<Option> class_options();
Option visibility_option();
std::string read_visibility(const Arguments& arguments);

// Throws InputError unless --gradescope is absent, or names a file that holds nothing else.
void require_gradescope_file(const Arguments& arguments, const std::filesystem::path& out);

// The teacher's lists, and the download matched with them. The constructor throws InputError.
class ClassFiles {
 public:
  // `out` may be empty.
  ClassFiles(const Arguments& arguments, const grader::Rubric& rubric,
             const std::filesystem::path& out);
  ClassFiles(const ClassFiles&) = delete;
  ClassFiles& operator=(const ClassFiles&) = delete;

  grader::Enrolment enrolment;
  std::optional<grader::Gradebook> gradebook;

  std::vector<std::filesystem::path> inputs;  // every table that was read

  // So that a later run with the same --out reads the file of --overrides too.
  void remember_overrides() const;

 private:
  std::vector<grader::Override> read_all_overrides(const Arguments& arguments, double max_score);

  std::filesystem::path out_;
  std::string table_encoding_;
  std::filesystem::path named_overrides_;
  std::optional<grader::Roster> groups_;
  std::optional<grader::Roster> roster_;
  std::optional<grader::Roster> gradebook_list_;
};

}  // namespace sgemm
