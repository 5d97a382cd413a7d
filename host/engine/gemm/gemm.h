#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "base/route.h"
#include "engine/gemm/self_test.h"
#include "engine/gemm/split_path.h"

namespace sgemm {

enum class Arithmetic {
  fp32,               // `fast`
  split,              // FP16 parts on tensor cores: see docs/split.md
  split_if_possible,  // or else `fast`
  automatic,          // whichever of the two the model finds faster for the shape
};

struct GemmOptions {
  // Which kernels of `fast` to run. By default, those for the device's own kind.
  std::optional<DeviceKind> kernel;
  // Tuning parameters to use in place of the chosen ones. Unknown names are ignored.
  Variables parameters;
  Arithmetic arithmetic = Arithmetic::fp32;
  // The device's measured rates. Without them the model estimates, and `automatic` takes `fast`.
  std::optional<Machine> machine;
  // Lets any device run `split`, very slowly. It is for tests.
  bool emulate_tensor_cores = false;
  // The most workspace that `split` may pack into, if that is less than twice the inputs.
  std::optional<int64_t> packing_bytes;
  // Gives sets of parameters to try for a shape, in order, before `parameters`. One that breaks a
  // constraint, or does not build or start, is passed over from then on.
  std::function<std::vector<Variables>(Arithmetic, const Shape&)> tunings;
  // Where compiled programs are kept for other processes.
  std::optional<std::filesystem::path> cache_folder;
  // Whether each kernel must pass its self-test before its first use. A caller that checks every
  // result has no need of that.
  bool tests_kernels = false;
};

// Our SGEMM on one device. It keeps its compiled programs and a workspace for each
// queue, so keep it between calls, and use it from one thread at a time.
class Gemm {
 public:
  // Throws an `unsupported` KernelFault for `split` on a device without tensor cores.
  Gemm(const cl::Context& context, const cl::Device& device, GemmOptions options = {});

  // Queues the problem behind the events `after`; `done` gets an event for all of its work.
  // With beta = 0, C is not read; with alpha = 0, neither are A and B. Throws as
  // check_arguments does, before anything is queued.
  void enqueue(const cl::CommandQueue& queue, const Problem& problem, const cl::Buffer& a,
               const cl::Buffer& b, const cl::Buffer& c, const Events& after = {},
               cl::Event* done = nullptr);

  // How a problem is run, in words, if its buffers are aligned.
  std::string settings(const Problem& problem);
  // Where the work of the last call was done, for `split`. Waits for that call's queue.
  Route last_route() const;
  size_t compiled_programs() const { return programs_.count(); }
  int64_t workspace_bytes() const { return workspaces_.bytes(); }

 private:
  using Sizes = std::array<int64_t, 4>;

  using PanelKey = std::pair<Sizes, OperandLayout>;

  struct CpuChoice {
    Variables parameters;
    CpuPlan plan;
  };

  // What was worked out for a shape and layout that has been seen before.
  struct Choices {
    Arithmetic arithmetic = Arithmetic::fp32;  // that or split
    std::vector<Variables> parameters;         // the first are in use, and the last are the untuned
    std::optional<CpuChoice> on_cpu;
    std::map<PanelKey, ReadyPlan> fast_plans;
    std::map<PanelKey, SplitPlans> split_plans;
    bool is_tested = false;
  };

  bool uses_cpu_kernel() const {
    return options_.kernel ? options_.kernel == DeviceKind::cpu : takes_cpu_kernels(device_);
  }
  void try_tensor_cores();
  bool prefers_split(const Product& product);
  Choices first_choices(Arithmetic arithmetic, const Product& product) const;
  Choices& choices_for(const Product& product);
  const CpuChoice& cpu_choice(Choices& choices, const Product& product) const;
  ReadyPlan& fast_plan(Choices& choices, const Product& panel) const;
  SplitPlans& split_plan(Choices& choices, const Product& panel) const;
  // Whether `split` can take this much of the whole in one go.
  bool fits_split(Choices& choices, const Product& panel, const Shape& whole) const;
  std::string settings_of(Choices& choices, const Product& product) const;
  void test_kernels(const Product& product, Choices& choices);
  void multiply_tuned(const Call& call, const Product& product);
  void multiply(const Call& call, const Product& product, Choices& choices);
  void multiply_split(const Call& call, const Product& product, Choices& choices);

  GemmOptions options_;
  DeviceInfo device_;
  Machine machine_;
  Programs programs_;
  Workspaces workspaces_;
  std::optional<TensorCores> tensor_cores_;  // once they have passed the self-test
  bool failed_self_test_ = false;
  bool has_tested_scaling_ = false;
  int64_t split_elements_ = 0;  // of C, over the last call's panels; 0 unless `split` took them
  std::map<PanelKey, Choices> choices_;
};

}  // namespace sgemm
