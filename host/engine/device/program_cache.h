#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "engine/device/opencl.h"

namespace sgemm {

// Compiled programs for one device, in a folder that processes share. Nothing that goes wrong here
// is an error: the caller compiles again.
class ProgramCache {
 public:
  static constexpr size_t kMostFiles = 512;

  ProgramCache(std::filesystem::path folder, cl::Device device);

  // Built and ready.
  std::optional<cl::Program> load(const cl::Context& context, const std::string& source,
                                  const std::string& options) const;
  // Removes the oldest files where there are more than kMostFiles.
  void save(const cl::Program& program, const std::string& source,
            const std::string& options) const;

  // Whether programs have passed their self-test. `name` tells the test from any other on the
  // sources.
  std::optional<bool> load_verdict(const std::string& sources, const std::string& name) const;
  void save_verdict(bool passed, const std::string& sources, const std::string& name) const;

 private:
  void write_sealed(const std::filesystem::path& file,
                    const std::function<std::string()>& contents) const;
  std::filesystem::path file_for(const std::string& source, const std::string& options) const;

  std::filesystem::path folder_;
  cl::Device device_;
  std::string compiler_;
};

}  // namespace sgemm
