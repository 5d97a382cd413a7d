#include "gemm/gemm.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/format.h"
#include "core/status.h"
#include "device/discovery.h"
#include "device/nvidia.h"
#include "gemm/argument_checks.h"
#include "gemm/cpu_path.h"
#include "gemm/gpu_path.h"
#include "gemm/packing.h"
#include "gemm/panels.h"
#include "gemm/self_test.h"
#include "gemm/split_path.h"
#include "model/split_plan.h"

namespace sgemm {
namespace {

// Some GPUs allow no more work-groups than this in their second and third dimensions.
constexpr int64_t kLargestBatch = 65535;

bool is_schedulable(const Shape& shape) {
  constexpr Tile kSmallestTile{.m = 4, .n = 4};
  return !has_too_many_tiles(shape, kSmallestTile);
}

void scale_c(const Call& call, const Product& product) {
  constexpr int64_t kItems = 64;
  const auto fits = [](const Shape& shape) { return shape.batch <= kLargestBatch; };
  for_each_panel(product, fits, [&](const Product& panel) {
    const Shape& shape = panel.shape;
    cl::Kernel& kernel = call.programs.kernel("kernels/fast/scale", "scale", {});
    set_arguments(kernel, panel.c.buffer, panel.c.strides, cl_long{shape.m}, cl_long{shape.n},
                  panel.beta);
    call.chain.launch(kernel, cl::NDRange(round_up(shape.m * shape.n, kItems), shape.batch),
                      cl::NDRange(kItems, 1));
  });
}

std::array<int64_t, 4> sizes_of(const Shape& shape) {
  return {shape.m, shape.n, shape.k, shape.batch};
}

// Tunings are found with no transposes. A thin kernel is another one when its wide operand is
// turned.
bool has_tunable_layout(const Product& product) {
  return !is_thin(product.shape) ||
         (a_is_wide(product.shape) ? product.a.along_k : !product.b.along_k);
}

bool may_come_of_parameters(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const cl::Error*>(&error))
    return refusal->err() == CL_OUT_OF_RESOURCES || refusal->err() == CL_INVALID_WORK_GROUP_SIZE;
  return dynamic_cast<const std::runtime_error*>(&error) != nullptr;
}

std::string describe_plan(const KernelPlan& plan) {
  const Schedule& schedule = plan.schedule;
  std::string text =
      formatted("{}; {}", format_variables(plan.parameters), to_string(schedule.strategy()));
  if (schedule.merge > 1) text += formatted(", {} products a tile", schedule.merge);
  if (schedule.sharers > 0) {
    text += formatted(", {} work-groups share {} of {} tiles", schedule.sharers,
                      schedule.shared_tiles, schedule.shared_tiles + schedule.whole_tiles);
  }
  return text;
}

}  // namespace

Gemm::Gemm(const cl::Context& context, const cl::Device& device, GemmOptions options)
    : options_(std::move(options)),
      device_(inspect_device(device)),
      programs_(context, device, options_.cache_folder) {
  if (options_.arithmetic != Arithmetic::split || options_.emulate_tensor_cores) return;
  const TensorCores found = find_tensor_cores(programs_, device_);
  has_wgmma_ = found.wgmma;
  if (!found.large_local_memory) device_.extra_static_local_bytes = 0;
}

void Gemm::enqueue(const cl::CommandQueue& queue, const Problem& problem, const cl::Buffer& a,
                   const cl::Buffer& b, const cl::Buffer& c, const Events& after, cl::Event* done) {
  check_arguments(problem, programs_.context(), {a, b, c});
  const Product product = make_product(problem, a, b, c);
  Chain chain(queue, after, done != nullptr);
  Workspace& workspace = workspaces_.choose_for(chain);
  const Call call{device_, programs_, workspace, chain};
  has_route_ = false;
  try {
    if (problem.touches(kA)) {
      multiply_tuned(call, product);
    } else if (problem.touches(kC) && problem.beta != 1) {
      scale_c(call, product);
    }
  } catch (...) {
    workspace.give_back(chain);
    throw;
  }
  workspace.give_back(chain);
  if (done != nullptr) {
    *done = chain.event();
  } else if (!chain.has_launched() && chain.has_wait_list()) {
    chain.event();  // what comes later on the queue still waits
  }
}

Gemm::Choices& Gemm::choices_for(const Product& product) {
  constexpr size_t kMostShapes = 1024;
  const Shape& shape = product.shape;
  const decltype(choices_)::key_type key{sizes_of(shape), product.a.along_k, product.b.along_k};
  if (const auto found = choices_.find(key); found != choices_.end()) return found->second;
  if (choices_.size() >= kMostShapes) choices_.clear();
  Choices choices;
  if (options_.tunings && has_tunable_layout(product)) choices.parameters = options_.tunings(shape);
  choices.parameters.push_back(options_.parameters);
  return choices_.emplace(key, std::move(choices)).first->second;
}

void Gemm::multiply_tuned(const Call& call, const Product& product) {
  for (Choices& choices = choices_for(product);;) {
    try {
      return multiply(call, product, choices);
    } catch (const std::exception& error) {
      if (choices.parameters.size() == 1 || !may_come_of_parameters(error)) throw;
      choices.parameters.erase(choices.parameters.begin());
      choices.plans.clear();
      if (call.chain.has_launched()) throw;  // C may have changed
    }
  }
}

void Gemm::multiply(const Call& call, const Product& product, Choices& choices) {
  if (options_.arithmetic == Arithmetic::split) {
    multiply_split(call, product, choices);
  } else if (uses_cpu_kernel()) {
    enqueue_on_cpu(call, product, cpu_parameters(device_, choices.parameters.front()));
  } else {
    for_each_panel(product, is_schedulable, [&](const Product& panel) {
      enqueue_on_gpu(call, panel, plan(choices, Arithmetic::fp32, panel));
    });
  }
}

bool Gemm::fits_split(const Shape& panel, const Shape& whole) const {
  // Padding alone would cut a small product into many panels.
  constexpr int64_t kAlwaysAllowed = 4 * kMebibyte;
  const double inputs =
      double(whole.batch) * double(whole.m + whole.n) * double(whole.k) * kFloatBytes;
  const double room =
      std::min({std::max(2 * inputs, double(kAlwaysAllowed)), double(device_.max_buffer_bytes),
                double(options_.packing_bytes.value_or(device_.memory_bytes / 4))});
  return is_schedulable(panel) && can_pack(panel) && double(packing_bytes(panel)) <= room;
}

void Gemm::multiply_split(const Call& call, const Product& product, Choices& choices) {
  const auto fits = [&](const Shape& panel) { return fits_split(panel, product.shape); };
  for_each_panel(product, fits, [&](const Product& panel) {
    const cl::Buffer verdict = enqueue_split(call, panel, plan(choices, Arithmetic::split, panel),
                                             options_.emulate_tensor_cores, !has_route_);
    has_route_ = true;
    enqueue_on_gpu(call, panel, plan(choices, Arithmetic::fp32, panel), verdict);
  });
}

ReadyPlan& Gemm::plan(Choices& choices, Arithmetic arithmetic, const Product& panel) const {
  const Shape& shape = panel.shape;
  const OperandLayout layout = layout_of(panel);
  const decltype(choices.plans)::key_type key{arithmetic, sizes_of(shape), layout};
  if (const auto found = choices.plans.find(key); found != choices.plans.end())
    return found->second;
  // Where `fast` stands behind `split`, the schedule that was asked for is not meant for it.
  const Variables& asked = choices.parameters.front();
  const Variables overrides = arithmetic == options_.arithmetic ? asked : without_schedule(asked);
  const KernelPlan made = arithmetic == Arithmetic::split
                              ? plan_split(device_, shape, has_wgmma_, overrides)
                              : plan_fast(device_, shape, overrides, layout);
  return choices.plans.emplace(key, ReadyPlan{made}).first->second;
}

std::string Gemm::settings(const Shape& shape) const {
  if (options_.arithmetic == Arithmetic::split) {
    const bool fell_back = may_have_wgmma(device_) && !has_wgmma_ && !options_.emulate_tensor_cores;
    const std::string plan =
        fits_split(shape, shape)
            ? describe_plan(plan_split(device_, shape, has_wgmma_, options_.parameters))
            : "in panels, each with a plan of its own";
    return plan + (fell_back ? "; wgmma failed its self-test with this driver" : "");
  }
  if (!uses_cpu_kernel()) return describe_plan(plan_fast(device_, shape, options_.parameters));
  const Variables parameters = cpu_parameters(device_, options_.parameters);
  return is_thin(shape) ? formatted("WIDTH={}; thin, with no packing", parameters.at("WIDTH"))
                        : format_variables(parameters);
}

Route Gemm::last_route() const { return has_route_ ? read_route(workspaces_.latest()) : Route{}; }

}  // namespace sgemm
