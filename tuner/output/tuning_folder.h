#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sgemm {

inline constexpr const char* kT4File = "results.t4.json";
inline constexpr const char* kResultsFile = "results.csv";
inline constexpr const char* kReportFile = "report.html";
inline constexpr const char* kTunedHeading = "# Tuned: ";

// NAME.tuned.cl and NAME.tuned.toml. The ending keeps them from ever being the files that are
// tuned.
std::string tuned_name(const std::filesystem::path& kernel, const std::string& extension);

// Throws InputError if the tuning would change a file that sgemm did not write, or that has been
// edited. `kernel` is empty if there is no kernel to write.
void require_own_tuning_files(const std::filesystem::path& folder,
                              const std::filesystem::path& kernel);

// Takes each file's name and bytes, and returns notes for the user. Throws as above, or
// MachineError.
std::vector<std::string> write_tuning_files(
    const std::filesystem::path& folder,
    const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace sgemm
