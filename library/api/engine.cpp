#include "api/engine.h"

#include <algorithm>
#include <list>

#include "api/failure.h"
#include "base/files.h"
#include "base/status.h"
#include "engine/device/discovery.h"
#include "engine/profile/rates.h"
#include "engine/tunings/tuning_store.h"

namespace sgemm {
namespace {

constexpr size_t kMostEngines = 32;

using Engines = std::list<std::shared_ptr<Engine>>;

struct Registry {
  std::mutex mutex;
  Engines engines;  // the latest first
};

// Never destroyed: at exit, the drivers may be gone first.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

}  // namespace

void Engine::enqueue(Arithmetic arithmetic, const cl::CommandQueue& queue, const Problem& problem,
                     const std::array<cl::Buffer, 3>& buffers, const Events& after,
                     cl::Event* done) {
  const std::lock_guard lock(turn_);
  gemm_for(arithmetic).enqueue(queue, problem, buffers[kA], buffers[kB], buffers[kC], after, done);
}

Gemm& Engine::gemm_for(Arithmetic arithmetic) {
  if (const auto found = gemms_.find(arithmetic); found != gemms_.end()) return found->second;
  if (arithmetic != Arithmetic::split || why_no_split_.empty()) {
    try {
      return gemms_.try_emplace(arithmetic, context_, device_, options_for(arithmetic))
          .first->second;
    } catch (const KernelFault& fault) {
      why_no_split_ = fault.what();
    }
  }
  throw Failure(SGEMM_UNSUPPORTED, why_no_split_);
}

GemmOptions Engine::options_for(Arithmetic arithmetic) const {
  const DeviceInfo info = inspect_device(device_);
  const TuningStore store;
  const auto tunings = [info, of_fast = store.find_all("fast", info),
                        of_split = store.find_all("split", info)](Arithmetic taken,
                                                                  const Shape& shape) {
    const TuningsByClass& stored = taken == Arithmetic::split ? of_split : of_fast;
    std::vector<Variables> parameters;
    const auto found = stored.empty() ? stored.end() : stored.find(shape_class(shape, info));
    if (found == stored.end()) return parameters;
    for (const FoundTuning& entry : found->second) parameters.push_back(entry.tuning.parameters);
    return parameters;
  };
  return {.arithmetic = arithmetic,
          .machine = known_rates(info),
          .tunings = tunings,
          .cache_folder = cache_directory() / "programs",
          .tests_kernels = true};
}

std::shared_ptr<Engine> engine_for(const cl::CommandQueue& queue) {
  const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  Engines dropped;  // after the lock is given up, as a driver may take its time
  auto& [mutex, engines] = registry();
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find_if(engines, [&](const auto& engine) {
    return engine->context()() == context() && engine->device()() == device();
  });
  if (found != engines.end()) {
    engines.splice(engines.begin(), engines, found);
  } else {
    engines.push_front(std::make_shared<Engine>(context, device));
    if (engines.size() > kMostEngines) dropped.splice(dropped.end(), engines, --engines.end());
  }
  return engines.front();
}

void release_engines(cl_context context) {
  Engines dropped;
  auto& [mutex, engines] = registry();
  const std::lock_guard lock(mutex);
  for (auto next = engines.begin(); next != engines.end();) {
    const auto engine = next++;
    if (context == nullptr || (*engine)->context()() == context)
      dropped.splice(dropped.end(), engines, engine);
  }
}

}  // namespace sgemm
