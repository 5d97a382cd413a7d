#pragma once

namespace sgemm {

// Whether the BLAS that holds this routine takes 64-bit integers, or cannot be shown not to.
bool may_have_wide_integers(const void* routine);

}  // namespace sgemm
