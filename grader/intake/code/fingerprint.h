#pragma once

#include <string>
#include <string_view>

namespace sgemm::grader {

// The same for kernels that are identical but for names, comments and spacing.
std::string fingerprint(std::string_view text);

bool is_type_word(std::string_view word);

// Whatever is no name: a keyword without its leading underscores, a type, a number or an operator.
bool is_language_word(std::string_view word);

}  // namespace sgemm::grader
