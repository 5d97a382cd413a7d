#pragma once

#include <map>
#include <string>
#include <tuple>

#include "core/device_info.h"
#include "device/opencl.h"
#include "kernel/expression.h"

namespace sgemm {

// Builds the files of kernels/fast once for each set of parameters.
class Programs {
 public:
  Programs(cl::Context context, cl::Device device)
      : context_(std::move(context)), device_(std::move(device)) {}

  // `file` is a name without its ending, such as "gpu".
  cl::Kernel& kernel(const std::string& file, const std::string& entry,
                     const Variables& parameters);

 private:
  cl::Context context_;
  cl::Device device_;
  std::map<std::pair<std::string, Variables>, cl::Program> programs_;
  std::map<std::pair<cl_program, std::string>, cl::Kernel> kernels_;
};

// `parameters`, with the values that `overrides` has for any of them. Throws InputError if the
// result breaks a constraint in the file's manifest.
Variables override_parameters(const std::string& file, Variables parameters,
                              const Variables& overrides, const DeviceInfo& device);

}  // namespace sgemm
