#pragma once

#include "harness/verify/data.h"

namespace sgemm {

// For the kinds from `normal` on. Element i is drawn from scramble(stream + i).
void generate_real(std::span<float> values, DataKind kind, uint64_t stream, Matrix matrix,
                   const Shape& shape);

}  // namespace sgemm
