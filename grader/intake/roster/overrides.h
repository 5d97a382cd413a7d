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

  bool decides_like(const Override& other) const {
    return score == other.score && adjust == other.adjust && file == other.file &&
           reason == other.reason;
  }
};

// `max_score` is the rubric's. Throws InputError.
std::vector<Override> read_overrides(const std::filesystem::path& path, double max_score,
                                     const std::string& encoding = "");

}  // namespace sgemm::grader
