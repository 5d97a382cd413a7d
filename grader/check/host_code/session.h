#pragma once

#include <memory>

#include "check/checker.h"
#include "harness/worker/host_code/launch_log.h"
#include "intake/code/host_code.h"

namespace sgemm::grader {

// One process of compiled host code, on one shape. It is stopped between its steps, and has the
// same three matrices throughout. Every method may throw a KernelFault.
class HostSession {
 public:
  // Both must outlive it.
  HostSession(const HostCode& code, const Settings& sandbox, const Shape& shape, Guarding guarding,
              bool traces = false);

  const Shape& shape() const { return shape_; }

  void hand(const Inputs& inputs);
  void fill_c(float value);

  HostReport step(HostStep step, double seconds);
  // Of the latest step, by this process's clock.
  double step_ms() const { return step_ms_; }
  const std::string& output() const { return worker_.output(); }

  // Of the latest step, even if that did not end.
  LaunchLog launches() const { return launch_log_in(matrices_[kA].values()); }

  // As the latest step left it. Throws a `wrong` KernelFault if a device was still writing to it.
  std::vector<float> result() const;
  // Throws an `unsafe` KernelFault if it changed an input, or strayed outside a matrix or a watched
  // buffer.
  void audit(const Inputs& inputs);

 private:
  std::span<float> matrix(Matrix which) const;
  Reply call(const Request& request, double seconds, const std::vector<int>& descriptors = {});

  const HostCode& code_;
  Shape shape_;
  Guarding guarding_;
  std::vector<SharedMatrix> matrices_;
  Worker worker_;
  double step_ms_ = 0;
  std::vector<std::pair<int64_t, float>> glimpses_;  // of C, as the clock stopped
};

// Leaves it compiled in the sandbox. Throws a KernelFault.
void compile(const HostCode& code, const Settings& sandbox);

}  // namespace sgemm::grader
