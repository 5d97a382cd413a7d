#pragma once

#include "base/device_info.h"
#include "engine/gemm/product.h"
#include "engine/gemm/programs.h"
#include "engine/gemm/workspace.h"
#include "engine/model/cpu_plan.h"

namespace sgemm {

// What the paths need to queue the kernels of one call.
struct Call {
  const DeviceInfo& device;
  Programs& programs;
  Workspace& workspace;
  Chain& chain;
};

// `fast` on a CPU.
void enqueue_on_cpu(const Call& call, const Product& product, const Variables& parameters,
                    const CpuPlan& plan);

// C = beta * C: all that is left of a product whose alpha or K is zero.
void enqueue_scaling(const Call& call, const Product& product);

// Queues a copy, into the workspace, of each operand that cannot be read in whole aligned vectors.
// Returns the product that has the copies in their place.
Product enqueue_aligning(const Call& call, Product product);

}  // namespace sgemm
