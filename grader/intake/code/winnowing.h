#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

// Local fingerprints of code, after Schleimer, Wilkerson and Aiken's "Winnowing" (2003).

namespace sgemm::grader {

// The hash of each run of k tokens. It tells which of the run's names and numbers are equal, and
// not what they are.
std::vector<uint64_t> k_grams(std::string_view text);

// The lines, counting from 0, that lie mostly within k-grams that match.
std::set<size_t> lines_matching(std::string_view text,
                                const std::function<bool(uint64_t)>& matches);

// The least hash of each window, each once and in ascending order.
std::vector<uint64_t> winnow(const std::vector<uint64_t>& grams);

}  // namespace sgemm::grader
