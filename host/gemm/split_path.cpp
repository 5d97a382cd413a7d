#include "gemm/split_path.h"

#include <algorithm>
#include <array>

#include "gemm/gpu_path.h"
#include "gemm/packing.h"

namespace sgemm {

cl::Buffer enqueue_split(const Call& call, const Product& product, const KernelPlan& plan,
                         bool emulated, bool first_panel) {
  const Schedule& schedule = plan.schedule;
  Variables defines = plan.defines();
  const int64_t wgmma = defines.at("WGMMA");
  defines["EMULATED"] = int64_t{emulated};
  cl::Kernel& kernel = call.programs.kernel(
      wgmma != 0 ? "kernels/split/wgmma" : "kernels/split/mma", "multiply", defines);
  const Packed packed = enqueue_packing(call, product, first_panel);
  const cl::Buffer partials =
      call.workspace.take(Workspace::kPartials, schedule.partial_bytes(), call.chain);
  set_arguments(kernel, packed.parts, packed.scales, packed.verdict, packed.bank, product.c.buffer,
                product.update(), partials, schedule);
  // Only wgmma.cl gains by staying from tile to tile.
  call.chain.launch_groups(kernel,
                           wgmma != 0 ? std::min(schedule.jobs(), plan.wave) : schedule.jobs(),
                           plan.items, false);
  enqueue_reduce(call, product, schedule, partials, packed.verdict, true);
  return packed.verdict;
}

Route read_route(const Workspace& workspace) {
  std::array<cl_int, 2> words{};
  workspace.read(Workspace::kVerdict, sizeof words, words.data());
  return {words[1]};
}

}  // namespace sgemm
