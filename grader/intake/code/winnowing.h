#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// Local fingerprints of code, after Schleimer, Wilkerson and Aiken's "Winnowing" (2003).

namespace sgemm::grader {

// A run of k tokens. Its hash tells which of its names and numbers are equal, and not what they
// are.
struct KGram {
  uint64_t hash = 0;
  size_t first_line = 0;  // counting from 0
  size_t last_line = 0;
};

// One for each place in the text.
std::vector<KGram> k_grams(std::string_view text);

// The least hash of each window, each once and in ascending order.
std::vector<uint64_t> winnow(const std::vector<KGram>& grams);

}  // namespace sgemm::grader
