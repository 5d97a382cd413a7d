#include "engine/gemm/gemm.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"
#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "engine/gemm/argument_checks.h"
#include "engine/gemm/packing.h"
#include "engine/gemm/panels.h"
#include "engine/model/split_plan.h"

namespace sgemm {
namespace {

bool is_schedulable(const Product& panel) {
  constexpr Tile kSmallestTile{.m = 4, .n = 4};
  return !has_too_many_tiles(panel.shape, kSmallestTile);
}

std::array<int64_t, 4> sizes_of(const Shape& shape) {
  return {shape.m, shape.n, shape.k, shape.batch};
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
  if (plan.aligns) text += ", on aligned copies";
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
      machine_(options_.machine.value_or(estimate_machine(device_))),
      programs_(context, device, options_.cache_folder) {
  if (options_.arithmetic == Arithmetic::split) try_tensor_cores();
}

void Gemm::try_tensor_cores() {
  tensor_cores_ =
      options_.emulate_tensor_cores ? TensorCores{} : find_tensor_cores(programs_, device_);
  if (!tensor_cores_->large_local_memory) device_.extra_static_local_bytes = 0;
}

void Gemm::enqueue(const cl::CommandQueue& queue, const Problem& problem, const cl::Buffer& a,
                   const cl::Buffer& b, const cl::Buffer& c, const Events& after, cl::Event* done) {
  check_arguments(problem, programs_.context(), {a, b, c});
  const Product product = make_product(problem, a, b, c);
  Chain chain(queue, after, done != nullptr);
  Workspace& workspace = workspaces_.choose_for(chain);
  const Call call{device_, programs_, workspace, chain};
  split_elements_ = 0;
  try {
    if (problem.touches(kA)) {
      multiply_tuned(call, product);
    } else if (problem.touches(kC) && problem.beta != 1) {
      if (options_.tests_kernels && !has_tested_scaling_) require_right_scaling(programs_, device_);
      has_tested_scaling_ = true;
      enqueue_scaling(call, product);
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

// The self-test waits until a shape would gain by it.
bool Gemm::prefers_split(const Product& product) {
  if (options_.arithmetic == Arithmetic::fp32) return false;
  if (options_.arithmetic == Arithmetic::split) return true;
  if (uses_cpu_kernel() || failed_self_test_) return false;
  const auto is_wanted = [&] {
    if (options_.arithmetic == Arithmetic::split_if_possible) return true;
    const auto asked = options_.parameters.find("WGMMA");
    const bool wgmma = (tensor_cores_ ? tensor_cores_->wgmma : may_have_wgmma(device_)) &&
                       (asked == options_.parameters.end() || asked->second != 0);
    return split_is_faster(device_, machine_, product.shape, wgmma, layout_of(product));
  };
  if (!tensor_cores_) {
    if (!is_wanted()) return false;
    try {
      try_tensor_cores();
    } catch (const KernelFault&) {
      failed_self_test_ = true;
    }
  }
  return !failed_self_test_ && is_wanted();
}

Gemm::Choices Gemm::first_choices(Arithmetic arithmetic, const Product& product) const {
  Choices choices{arithmetic};
  if (options_.tunings && is_tunable_layout(product.shape, layout_of(product)))
    choices.parameters = options_.tunings(arithmetic, product.shape);
  choices.parameters.push_back(options_.parameters);
  return choices;
}

Gemm::Choices& Gemm::choices_for(const Product& product) {
  constexpr size_t kMostShapes = 1024;
  const PanelKey key{sizes_of(product.shape), layout_of(product)};
  if (const auto found = choices_.find(key); found != choices_.end()) return found->second;
  if (choices_.size() >= kMostShapes) choices_.clear();
  const Arithmetic arithmetic = prefers_split(product) ? Arithmetic::split : Arithmetic::fp32;
  return choices_.emplace(key, first_choices(arithmetic, product)).first->second;
}

// What fails gives way to the next tuning, then to the untuned kernel, and then perhaps to `fast`.
void Gemm::multiply_tuned(const Call& call, const Product& product) {
  for (Choices& choices = choices_for(product);;) {
    try {
      if (options_.tests_kernels && !choices.is_tested) test_kernels(product, choices);
      return multiply(call, product, choices);
    } catch (const std::exception& error) {
      if (!may_come_of_parameters(error)) throw;
      if (choices.parameters.size() > 1) {
        choices = {choices.arithmetic, {choices.parameters.begin() + 1, choices.parameters.end()}};
      } else if (choices.arithmetic == Arithmetic::split &&
                 options_.arithmetic != Arithmetic::split) {
        choices = first_choices(Arithmetic::fp32, product);
      } else {
        throw;
      }
      if (call.chain.has_launched()) throw;  // C may have changed
    }
  }
}

// All panels go before the first is multiplied, so that a failure leaves C as it was.
void Gemm::test_kernels(const Product& product, Choices& choices) {
  if (choices.arithmetic == Arithmetic::split) {
    const auto fits = [&](const Product& panel) {
      return fits_split(choices, panel, product.shape);
    };
    for_each_panel(product, fits, [&](const Product& panel) {
      require_right(programs_, device_, split_plan(choices, panel), layout_of(panel),
                    options_.emulate_tensor_cores);
    });
  } else if (uses_cpu_kernel()) {
    require_right_on_cpu(programs_, device_, cpu_choice(choices, product).parameters, product.shape,
                         layout_of(product));
  } else {
    for_each_panel(product, is_schedulable, [&](const Product& panel) {
      require_right(programs_, device_, fast_plan(choices, panel), layout_of(panel));
    });
  }
  choices.is_tested = true;
}

void Gemm::multiply(const Call& call, const Product& product, Choices& choices) {
  if (choices.arithmetic == Arithmetic::split) {
    multiply_split(call, product, choices);
  } else if (uses_cpu_kernel()) {
    const CpuChoice& choice = cpu_choice(choices, product);
    enqueue_on_cpu(call, product, choice.parameters, choice.plan);
  } else {
    for_each_panel(product, is_schedulable, [&](const Product& panel) {
      enqueue_on_gpu(call, panel, fast_plan(choices, panel));
    });
  }
}

bool Gemm::fits_split(Choices& choices, const Product& panel, const Shape& whole) const {
  if (!is_schedulable(panel) || !can_split(panel.shape)) return false;
  // Padding alone would cut a small product into many panels.
  constexpr int64_t kAlwaysAllowed = 4 * kMebibyte;
  const double inputs =
      double(whole.batch) * double(whole.m + whole.n) * double(whole.k) * kFloatBytes;
  const double room =
      std::min({std::max(2 * inputs, double(kAlwaysAllowed)), double(device_.max_buffer_bytes),
                double(options_.packing_bytes.value_or(device_.memory_bytes / 4))});
  const Variables& parameters = split_plan(choices, panel).multiply.parameters;
  return can_pack(panel.shape, parameters) &&
         double(packing_bytes(panel.shape, parameters)) <= room;
}

void Gemm::multiply_split(const Call& call, const Product& product, Choices& choices) {
  const auto fits = [&](const Product& panel) { return fits_split(choices, panel, product.shape); };
  try {
    for_each_panel(product, fits, [&](const Product& panel) {
      enqueue_split(call, panel, split_plan(choices, panel), options_.emulate_tensor_cores,
                    split_elements_ == 0);
      split_elements_ += panel.shape.elements(kC);
    });
  } catch (...) {
    call.workspace.forget_flags();
    throw;
  }
}

const Gemm::CpuChoice& Gemm::cpu_choice(Choices& choices, const Product& product) const {
  if (choices.on_cpu) return *choices.on_cpu;
  const Variables parameters = cpu_parameters(device_, choices.parameters.front());
  return choices.on_cpu.emplace(CpuChoice{
      parameters,
      plan_on_cpu(device_, product.shape, parameters, product.a.along_k, product.b.along_k)});
}

ReadyPlan& Gemm::fast_plan(Choices& choices, const Product& panel) const {
  const PanelKey key{sizes_of(panel.shape), layout_of(panel)};
  if (const auto found = choices.fast_plans.find(key); found != choices.fast_plans.end())
    return found->second;
  return choices.fast_plans[key] = {
             plan_fast(device_, machine_, panel.shape, choices.parameters.front(), key.second)};
}

SplitPlans& Gemm::split_plan(Choices& choices, const Product& panel) const {
  const PanelKey key{sizes_of(panel.shape), layout_of(panel)};
  if (const auto found = choices.split_plans.find(key); found != choices.split_plans.end())
    return found->second;
  return choices.split_plans[key] = make_split_plans(
             device_, machine_, panel.shape, tensor_cores_.value().wgmma,
             choices.parameters.front(), key.second, options_.emulate_tensor_cores);
}

std::string Gemm::settings(const Problem& problem) {
  const Product product = make_product(problem, {}, {}, {});
  Choices& choices = choices_for(product);
  if (options_.arithmetic != Arithmetic::automatic) return settings_of(choices, product);
  const char* choice =
      choices.arithmetic == Arithmetic::split ? "takes split"
      : !has_tensor_cores(device_)            ? "takes fast"
      : failed_self_test_ ? "takes fast, as split fails its self-test with this driver"
      : machine_.mma_flops == 0
          ? "takes fast, as this card's rates are not known until `sgemm probe` has run"
          : "takes fast";
  return formatted("{}: {}", choice, settings_of(choices, product));
}

std::string Gemm::settings_of(Choices& choices, const Product& product) const {
  if (choices.arithmetic == Arithmetic::split) {
    const bool fell_back =
        may_have_wgmma(device_) && !tensor_cores_.value().wgmma && !options_.emulate_tensor_cores;
    const std::string plan = fits_split(choices, product, product.shape)
                                 ? describe_plan(split_plan(choices, product).multiply)
                                 : "in panels, each with a plan of its own";
    return plan + (fell_back ? "; wgmma failed its self-test with this driver" : "");
  }
  if (!uses_cpu_kernel()) return describe_plan(fast_plan(choices, product));
  const auto& [parameters, plan] = cpu_choice(choices, product);
  const int32_t splits = plan.jobs.parts[CpuJobs::kDepths];
  return formatted("{}; {} on {}{}",
                   is_thin(product.shape)
                       ? formatted("WIDTH={}; thin, with no packing", parameters.at("WIDTH"))
                       : format_variables(parameters),
                   counted(plan.jobs.count(), "job"), counted(plan.threads, "thread"),
                   splits > 1 ? formatted(", with K in {} parts", splits) : "");
}

Route Gemm::last_route() const {
  return split_elements_ > 0 ? read_route(workspaces_.latest(), split_elements_) : Route{};
}

}  // namespace sgemm
