#pragma once

#include <string>
#include <vector>

#include "intake/reading.h"
#include "marking/mark.h"
#include "roster/enrolment.h"

namespace sgemm::grader {

struct Grade {
  std::string id;
  std::string name;
  std::vector<std::string> origins;  // its entries in the download
  std::string matched_by;
  std::optional<size_t> gradebook_row;
  std::optional<Override> override;
  Receipt receipt;
  std::string fingerprint;
  std::string page;      // its feedback, from the folder of the results
  bool resumed = false;  // nothing had to be run for it
  Record record;
  Mark mark;                     // whose score is the final one
  std::optional<double> earned;  // before lateness and any override
  double late_points = 0;        // that lateness took
};

// What became of the teacher's table.
struct FilledGradebook {
  std::string column;
  int64_t filled = 0;
  std::vector<std::string> left;  // each student whose cell was not filled, and why
};

// A class's results.
struct Grades {
  Rubric rubric;
  DeviceInfo device;
  bool sandboxed = true;
  std::vector<std::string> unchecked;  // for every submission
  std::vector<Yardstick> yardsticks;
  std::vector<Grade> submissions;
  std::vector<Stray> strays;
  std::optional<FilledGradebook> gradebook;
  bool has_gaps = false;  // for faults of the machine

  // The groups that are identical but for names, comments and spacing; largest first.
  std::vector<std::vector<const Grade*>> similar() const;
};

// Reads the student's files. Unless there is then code to run, which it returns, the grade has its
// mark.
std::optional<Handed> receive(const Enrolled& student, const Rubric& rubric, Grade& grade);

// Applies lateness and the override to a grade that has its mark, and adds what intake has for a
// person.
void finish(Grade& grade, const Rubric& rubric, const std::vector<Stray>& strays);

}  // namespace sgemm::grader
