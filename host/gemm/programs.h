#pragma once

#include <map>
#include <string>

#include "device/program_cache.h"
#include "kernel/expression.h"

namespace sgemm {

// A define that also limits the registers of a work-item, where the driver has a way to.
constexpr const char* kRegisterLimit = "REGISTERS";

// A built-in kernel file, by a path without its ending, and what it is compiled with.
struct KernelBuild {
  std::string stem;
  Variables defines;
};

// Builds the built-in kernel files, once for each set of defines.
class Programs {
 public:
  // With a `cache_folder`, they are also kept there for other processes.
  Programs(cl::Context context, cl::Device device,
           const std::optional<std::filesystem::path>& cache_folder = {});

  // `stem` is a path without its ending, such as "kernels/fast/gpu".
  cl::Kernel& kernel(const std::string& stem, const std::string& entry, const Variables& defines);

  const cl::Context& context() const { return context_; }
  const cl::Device& device() const { return device_; }
  size_t count() const;

 private:
  cl::Program build(const std::string& stem, const Variables& defines) const;

  cl::Context context_;
  cl::Device device_;
  std::optional<ProgramCache> cache_;
  std::map<std::string, std::map<Variables, cl::Program>> programs_;
  std::map<std::pair<cl_program, std::string>, cl::Kernel> kernels_;
};

// A built-in kernel file with those that it includes, each once and by its path from kernels/.
std::string built_in_source(const std::string& stem);

}  // namespace sgemm
