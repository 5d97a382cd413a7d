#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace sgemm {

// The code that a T1 file's KernelFile names.
struct T1Source {
  std::filesystem::path path;  // empty for a list of files, which are joined
  std::string text;
};

// Looks where Kernel Tuner does: in the working folder, in that of the T1 file, and in the one
// above that. Throws InputError, with what to write instead, if the kernel `entry` is not there.
T1Source read_t1_source(const nlohmann::json& kernel_file, const std::string& entry,
                        const std::filesystem::path& t1_path);

}  // namespace sgemm
