#pragma once

#include <string>
#include <string_view>

#include "harness/trial/trial.h"

namespace sgemm {

// The bytes of the candidate's file with its defines applied. A file with includes gets them pasted
// in.
std::string tuned_source(const Candidate& candidate, const std::string& entry);

// `text`, in the encoding and line ends of `bytes` if it differs from their text in numbers alone.
// Otherwise as it is.
std::string saved_like(std::string_view bytes, const std::string& text);

}  // namespace sgemm
