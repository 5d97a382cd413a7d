#pragma once

#include <string>

// What the name of a kernel's parameter says of its meaning.
namespace sgemm {

// Each gives "" where the name says nothing of the kind.

// "A", "B" or "C".
std::string matrix_by_name(const std::string& name);
// "M", "N" or "K".
std::string size_by_name(const std::string& name);
// "alpha" or "beta", or "0" for a bias.
std::string factor_by_name(const std::string& name);
// What an integer gets that is no size: "lda", "ldb" or "ldc", 0 for an offset or a transposing
// flag, and 1 for the length of a batch.
std::string setting_by_name(const std::string& name);

// The distance from one row of a matrix to the next.
bool names_stride(const std::string& name);
// The side of a tile or a work-group, or else their number.
bool names_tile(const std::string& name);
bool names_count(const std::string& name);

}  // namespace sgemm
