#include "harness/trial/endless_loop.h"

#include "base/error.h"
#include "harness/trial/limits.h"
#include "harness/trial/planner.h"
#include "harness/trial/runner.h"

namespace sgemm {

std::optional<std::string> find_endless_loop(Candidate kernel, const Settings& settings,
                                             const Launch& launch, const Shape& wanted) {
  if (settings.device.kind == DeviceKind::cpu) return std::nullopt;
  kernel.optimised = false;
  const Planner planner(kernel, settings);
  const Shape shape =
      probe_shapes(planner.clues(), wanted, takes_one_size(launch.arguments)).front();
  const Operands operands({shape, DataKind::integers}, GuardedEnd::start);
  Runner runner(kernel, settings, false);
  bool is_built = false;
  try {
    runner.build();
    is_built = true;
    planner.require_constraints(shape);
    runner.run(operands, {.launch = bind_launch(launch, planner.constants(), shape)},
               launch_limit_seconds(kernel, settings, shape, {}));
  } catch (const KernelFault& fault) {
    // Any other fault may only mean that it needs the optimiser to fit the device.
    if (is_built && fault.status() == Status::timeout)
      return "compiled without optimisation, " + std::string(fault.what());
  } catch (const InputError&) {
    return std::nullopt;  // the launch is not meant for that shape
  }
  return std::nullopt;
}

}  // namespace sgemm
