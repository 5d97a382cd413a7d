#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/device/program_cache.h"
#include "engine/manifest/expression.h"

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

  // What `test` says of these programs. It runs only if neither this process nor the cache has its
  // verdict.
  bool passes(const std::vector<KernelBuild>& builds, const std::function<bool()>& test);

  const cl::Context& context() const { return context_; }
  const cl::Device& device() const { return device_; }
  size_t count() const;

 private:
  cl::Program build(const std::string& stem, const Variables& defines);
  const std::string& source_of(const std::string& stem);

  cl::Context context_;
  cl::Device device_;
  std::optional<ProgramCache> cache_;
  std::map<std::string, std::map<Variables, cl::Program>> programs_;
  std::map<std::pair<cl_program, std::string>, cl::Kernel> kernels_;
  std::map<std::string, std::string> sources_;
  std::map<std::string, bool> verdicts_;
};

// A built-in kernel file with those that it includes, each once and by its path from kernels/.
std::string built_in_source(const std::string& stem);

}  // namespace sgemm
