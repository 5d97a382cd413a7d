#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "intake/download/archive.h"

// What a teacher hands out or uploads before there is anything to grade.
namespace sgemm::grader {

// A skeleton kernel, a rubric and the student's own check; with `host`, host code too.
std::vector<Packed> starter_files(bool host);

// The files of Gradescope's zip, with this program among them. Throws InputError for a bad rubric.
std::vector<Packed> autograder_files(const std::filesystem::path& rubric_file,
                                     const std::string& visibility);

}  // namespace sgemm::grader
