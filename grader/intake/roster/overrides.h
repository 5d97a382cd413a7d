#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sgemm::grader {

// A teacher's decision on one student.
struct Override {
  std::string id;
  std::optional<double> score;  // replaces the computed score
  double adjust = 0;            // is added to the computed score
  std::string file;             // an entry that is this student's, or the kernel to grade
  std::string reason;
  std::string place;  // "overrides.csv:3"

  bool decides_like(const Override& other) const {
    return score == other.score && adjust == other.adjust && file == other.file &&
           reason == other.reason;
  }
};

// `max_score` is the rubric's. Throws InputError.
std::vector<Override> read_overrides(const std::filesystem::path& path, double max_score,
                                     const std::string& encoding = "");

}  // namespace sgemm::grader
