#pragma once

#include "engine/model/fast_plan.h"

// What `split` runs with. kernels/split/tile.cl explains the parameters.

namespace sgemm {

// Operands become FP16 parts in blocks of lines, and along K in k-blocks of two layers.
constexpr int64_t kBlockLines = 16;
constexpr int64_t kLayerDepth = 32;
constexpr int64_t kKBlockDepth = 2 * kLayerDepth;

inline bool is_transposed(const Variables& parameters) { return parameters.at("TRANSPOSED") != 0; }
// Whether the kernel is wgmma.cl, which has a warpgroup more, for copying.
inline bool has_producer(const Variables& parameters) {
  return parameters.at("WGMMA") != 0 && parameters.at("PACKED") != 0;
}

// The rows of A and the columns of B that are packed, through the batch and with their padding.
int64_t packed_lines(const Shape& shape, const Variables& parameters);
// STAGES, or fewer if the scales would then have no room beside them.
int64_t stages_that_fit(const DeviceInfo& device, const Variables& parameters);

// For the multiply, by wgmma where the device `has_wgmma` and else by mma.sync. The cost is that of
// the whole call, on data that needs no repair. Overrides are as in choose_plan.
KernelPlan plan_split(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                      bool has_wgmma, const Variables& overrides = {},
                      std::optional<OperandLayout> layout = {});

// All that plan_split chooses from: see all_plans.
std::vector<KernelPlan> split_plans(const DeviceInfo& device, const Machine& machine,
                                    const Shape& shape, bool has_wgmma, const Variables& overrides,
                                    std::optional<OperandLayout> layout = {});

// What `auto` asks. False where the machine's rate for the instruction is not known.
bool split_is_faster(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                     bool wgmma, const OperandLayout& layout);

// How many microtiles can be repaired one by one, well within the time that all of `repair`'s
// tiles take.
int64_t most_microtiles(const Machine& machine, const KernelPlan& repair);

}  // namespace sgemm
