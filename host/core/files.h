#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sgemm {

// What errno says now.
std::string last_system_error();

// Throws InputError if the file cannot be read or is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, int64_t max_bytes);

// Throws InputError if write_file could not create `path`: to be asked before long work.
void require_writable(const std::filesystem::path& path);

// Replaces the file atomically, or leaves it as it was and throws MachineError.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

// The value of an environment variable, or "".
std::string environment_variable(const char* name);

// sgemm's folder under XDG_CACHE_HOME. It may not exist yet.
std::filesystem::path cache_directory();

}  // namespace sgemm
