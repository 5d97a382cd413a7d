#include "harness/trial/operands.h"

#include <algorithm>

#include "harness/verify/poison.h"

namespace sgemm {

Operands::Operands(const Workload& workload, GuardedEnd guarded_end)
    : shape_(workload.shape), transposed_(workload.transposed), guarded_end_(guarded_end) {
  for (const Matrix matrix : kMatrices) {
    matrices_.emplace_back(PageLayout(shape_.elements(matrix), guarded_end), matrix == kC);
  }
  for (const Matrix matrix : {kA, kB}) {
    if (const auto& file = matrix == kA ? workload.a_file : workload.b_file) {
      file->read(matrices_[matrix].values(), transposed_[matrix]);
    } else {
      generate(matrices_[matrix].values(), workload.data, workload.seed, matrix, shape_);
    }
  }
}

std::vector<int> Operands::descriptors() const {
  return {matrices_[kA].descriptor(), matrices_[kB].descriptor(), matrices_[kC].descriptor()};
}

void Operands::wipe_c() const { std::ranges::fill(matrices_[kC].values(), kNanPoison); }

bool Operands::aligned() const {
  return std::all_of(matrices_.begin(), matrices_.end(), [](const SharedMatrix& matrix) {
    return reinterpret_cast<uintptr_t>(matrix.values().data()) % kWidestVectorBytes == 0;
  });
}

}  // namespace sgemm
