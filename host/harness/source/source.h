#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

struct SourceLine {
  std::string text;
  size_t file = 0;
  int64_t number = 0;
};

// A kernel's text with its includes pasted in, and the place that each line came from.
struct Source {
  std::vector<std::string> files;
  std::vector<SourceLine> lines;
  std::string bytes;  // of the first file, as it was saved

  static Source of(const std::string& file, std::string_view text);

  std::string text() const;
  // Line `number` of text(), counting from 1, or null.
  const SourceLine* line(int64_t number) const;
};

}  // namespace sgemm
