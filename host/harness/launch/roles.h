#pragma once

#include <string>
#include <vector>

#include "harness/launch/signature.h"

namespace sgemm {

// What is passed for each parameter, in the notation of a manifest's `arguments`.
using Roles = std::vector<std::string>;

// The ways in which the parameters could stand for A, B, C and the sizes, likeliest first by their
// names and order. __local parameters share `free_local_bytes`. Throws a `refused` KernelFault
// that names the parameter which fits no role.
std::vector<Roles> possible_roles(const Signature& signature, int64_t free_local_bytes);

// Whether a kernel is told K alone: it is for square matrices, or takes M and N from its grid.
bool takes_one_size(const Roles& roles);

// Whether its parameters' names say which is M, which N and which K.
bool names_every_size(const Signature& signature);

}  // namespace sgemm
