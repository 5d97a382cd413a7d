#pragma once

#include <filesystem>
#include <string>

namespace sgemm {

// The text of another tool's JSON file, which may be gzipped and in any usual encoding. The NaN and
// Infinity that Python writes, and JSON lacks, become null. Throws InputError past 1 GiB.
std::string read_json_text(const std::filesystem::path& path);

}  // namespace sgemm
