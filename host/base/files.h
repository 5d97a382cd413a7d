#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace sgemm {

// What errno says now.
std::string last_system_error();

// False, too, where there is no telling.
bool path_exists(const std::filesystem::path& path);
bool is_ordinary_file(const std::filesystem::path& path);
// Also by a link that leads nowhere.
bool is_name_taken(const std::filesystem::path& path);

// Throws InputError if the file cannot be read or is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, int64_t max_bytes = INT64_MAX);

// Throws InputError if write_file could not create `path`: to be asked before long work.
void require_writable(const std::filesystem::path& path);

// Whether the folder is there to write in, or could be made.
bool can_write_in(const std::filesystem::path& folder);

// Returns false, with errno set, if some of it could not be written.
bool write_all(const Descriptor& file, std::initializer_list<std::string_view> parts);

// Replaces the file atomically and keeps its permissions, or leaves it as it was and throws
// MachineError.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

// With its parents. Throws MachineError if it is not there afterwards.
void create_folder(const std::filesystem::path& folder);

// Whether `path` is `folder` or lies beneath it, by their names alone: give canonical ones.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// The value of an environment variable, or "".
std::string environment_variable(const char* name);

// sgemm's folders under XDG_CACHE_HOME and XDG_DATA_HOME. They may not exist yet.
std::filesystem::path cache_directory();
std::filesystem::path data_directory();

// Whether the two lead to one place, though nothing need be there yet.
bool is_same_path(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace sgemm
