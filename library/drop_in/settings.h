#pragma once

#include <cstdint>

// The drop-ins' settings, from the environment. A bad value gets a warning, and the usual one.

namespace sgemm {

bool read_switch(const char* name, bool usual);
int64_t read_count(const char* name, int64_t usual);

// One line on standard error. A drop-in has no other way to be heard.
void say(const char* pattern, ...) __attribute__((format(printf, 1, 2)));

}  // namespace sgemm
