#pragma once

#include <cstdint>
#include <optional>

// The drop-ins' settings, from the environment. A bad value gets a warning, and the usual one.

namespace sgemm {

bool read_switch(const char* name, bool usual);
std::optional<int64_t> read_count(const char* name);

// One line on standard error. A drop-in has no other way to be heard.
void say(const char* pattern, ...) __attribute__((format(printf, 1, 2)));

}  // namespace sgemm
