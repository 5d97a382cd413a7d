#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/launch/signature.h"

namespace sgemm {

// What is passed for each parameter, in the notation of a manifest's `arguments`.
using Roles = std::vector<std::string>;

// The ways in which the parameters could stand for A, B, C and the sizes, likeliest first by their
// names and order. __local parameters share `free_local_bytes`, and one that may be the side of a
// tile gets each of `tiles`. Throws a KernelFault that names the parameter which fits no role.
std::vector<Roles> possible_roles(const Signature& signature, int64_t free_local_bytes,
                                  const Roles& tiles = {"16"});

// The first parameter whose meaning is a guess even where the kernel is written as usual.
std::optional<size_t> guessed_parameter(const Signature& signature);

// Whether a kernel is told no size but K: it is for square matrices, or takes M and N from its
// grid.
bool takes_one_size(const Roles& roles);

// Whether it is told no size at all.
bool takes_no_size(const Roles& roles);

// Whether it is sgemm(..., M, N, K), for which a course has said what each size means.
bool has_course_signature(const Signature& signature);

}  // namespace sgemm
