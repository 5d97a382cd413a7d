#pragma once

#include <string>

#include "harness/launch/launch.h"

// The steps of kernels/common/copies.cl, which sgemm adds to a launch.
namespace sgemm {

// No kernel of a user's can have a name that starts so.
constexpr std::string_view kOwnStepPrefix = "sgemm.";

constexpr const char* kOwnPadEntry = "sgemm.pad";

// sgemm.transpose
const Signature& own_transpose_signature();

// Transposes `lines` dense lines of `length` floats. All four are as in a manifest's arguments.
Step own_transpose(const std::string& lines, const std::string& length, const std::string& from,
                   const std::string& to);

}  // namespace sgemm
