#pragma once

#include <string>

// What the cells of Moodle's worksheet say. docs/intake.md lists the languages.
namespace sgemm::grader {

// Such as "Submitted for grading - 2 hours late - Graded".
struct MoodleStatus {
  std::string text;
  bool nothing_submitted = false;
  bool late = false;
  bool may_be_late = false;  // it has a span of time, in words that are not known
};

MoodleStatus read_moodle_status(const std::string& cell);

// Of the column "Grade can be changed".
bool moodle_says_no(const std::string& cell);

// Whether an upload can read this "Last modified (grade)". It reads only English dates, and takes
// any other for one that is out of date.
bool moodle_reads_date(const std::string& cell);

}  // namespace sgemm::grader
