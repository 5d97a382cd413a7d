#include "gemm/programs.h"

#include "core/embedded.h"
#include "core/error.h"
#include "core/format.h"
#include "kernel/launch.h"

namespace sgemm {

cl::Kernel& Programs::kernel(const std::string& file, const std::string& entry,
                             const Variables& parameters) {
  cl::Program& program = programs_[{file, parameters}];
  if (program() == nullptr) {
    std::string options = "-w";
    for (const auto& [name, value] : parameters) options += formatted(" -D{}={}", name, value);
    const std::string source(embedded_file("kernels/fast/" + file + ".cl"));
    program = build_program(context_, device_, source, options);
  }
  cl::Kernel& kernel = kernels_[{program(), entry}];
  if (kernel() == nullptr) kernel = cl::Kernel(program, entry.c_str());
  return kernel;
}

Variables override_parameters(const std::string& file, Variables parameters,
                              const Variables& overrides, const DeviceInfo& device) {
  bool changed = false;
  for (auto& [name, value] : parameters) {
    if (const auto found = overrides.find(name); found != overrides.end()) {
      value = found->second;
      changed = true;
    }
  }
  if (!changed) return parameters;
  const std::string path = "kernels/fast/" + file + ".toml";
  Variables variables = device_limits(device);
  variables.insert(parameters.begin(), parameters.end());
  if (const auto broken = broken_constraint(embedded_manifest(path), variables)) {
    throw InputError(formatted("the parameters break the constraint {} of {}", *broken, path));
  }
  return parameters;
}

}  // namespace sgemm
