#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sgemm::grader {

// A teacher's decision on one student.
struct Override {
  std::string id;
  std::optional<double> score;  // in place of the grader's
  double adjust = 0;            // added to the grader's
  std::string file;             // that is the student's, or that is the one to grade
  std::string reason;
  std::string place;  // "overrides.csv:3"
};

// Throws InputError.
std::vector<Override> read_overrides(const std::filesystem::path& path);

}  // namespace sgemm::grader
