#pragma once

#include <filesystem>
#include <string_view>

#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// Throws an InputError that names `file` and the line. Files that it names are found beside it.
Rubric parse_rubric(std::string_view text, const std::filesystem::path& file);

// A file, or else "course" for the one that is built in.
Rubric read_rubric(const std::filesystem::path& file);
std::string rubric_text(const std::filesystem::path& file);

}  // namespace sgemm::grader
