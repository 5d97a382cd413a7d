#pragma once

#include <filesystem>
#include <string>

#include "marking/grades.h"
#include "roster/gradebook.h"

// docs/grading.md describes each.

namespace sgemm::grader {

std::string grades_json(const Grades& grades);
std::string grades_csv(const Grades& grades);
std::string class_page(const Grades& grades);
// It shows nothing of any other submission.
std::string feedback_page(const Grade& grade, const Grades& grades);
// For the terminal.
std::string grades_text(const Grades& grades, const std::filesystem::path& folder);

// Of what look_at_class gives.
std::string dry_run_text(const Grades& grades);
std::string dry_run_json(const Grades& grades);

// Of the first submission.
std::string gradescope_results(const Grades& grades, const std::string& visibility);

constexpr std::string_view kGradebookFile = "gradebook.csv";
// Returns its bytes, and tells `grades` what was left unfilled.
std::string fill_gradebook(const Gradebook& gradebook, Grades& grades);

// Names the pages, and writes all of the files. `gradebook` may be null. Throws MachineError.
void publish(Grades& grades, const Gradebook* gradebook, const std::filesystem::path& folder);

}  // namespace sgemm::grader
