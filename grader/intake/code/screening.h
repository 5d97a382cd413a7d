#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "harness/source/source.h"

// Keeps assembly, foreign includes and a rubric's forbidden words from compiling. The compiler's
// own preprocessor then decides, so no spelling gets past, and what #if switches off does no harm.

namespace sgemm::grader {

// Without trigraphs, spliced lines and the text of comments, so that no compiler can read it
// otherwise than we do. It has as many lines as `text`.
std::string normalize(std::string_view text);

// The source to compile. Its own includes must have been pasted in. A forbidden word may end in *.
Source screen(const Source& source, const std::vector<std::string>& forbidden);

// Whether it is assembly or is forbidden.
bool is_screened_word(std::string_view word, const std::vector<std::string>& forbidden);

// A `refused` fault if the screen caused this build error; otherwise the same fault.
KernelFault explain_screening(const KernelFault& fault, const std::vector<std::string>& forbidden);

}  // namespace sgemm::grader
