#pragma once

#include <filesystem>
#include <string_view>

// Each function takes an archive's path, or else an empty path and its bytes.

namespace sgemm::grader {

bool is_rar(const std::filesystem::path& path, std::string_view bytes);

// Throws ArchiveFault for a RAR archive that has a password, is one of several volumes, is cut
// short, or is solid in RAR 4. libarchive calls some of these damaged, and reads a part of others
// as if it were the whole. Any other kind of archive passes.
void require_readable_rar(const std::filesystem::path& path, std::string_view bytes);

}  // namespace sgemm::grader
