#pragma once

#include <set>
#include <string>

#include "intake/rubric/rubric.h"

// What the course supplies of a student's code: the rubric's -D values, and the handout.

namespace sgemm::grader {

// Defines the names ahead of the source, as a compiler's -D does, so the file's own #define wins.
// It leaves out those that the file does not use, or declares as variables.
Source with_defines(Source source, const Defines& defines);

// The options that make `sgemm run` build the source as with_defines does, each with a space after.
std::string define_options(const Source& source, const Defines& defines);

// The kernels whose code is that of one in the handout, but for names, comments and spacing.
std::set<std::string> handed_out_kernels(const Source& source, const Rubric& rubric);

// As `fingerprint` gives it for the whole file; empty if there is no handout.
std::string handout_fingerprint(const Rubric& rubric);

}  // namespace sgemm::grader
