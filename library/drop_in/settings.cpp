#include "drop_in/settings.h"

#include <strings.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace sgemm {

bool read_switch(const char* name, bool usual) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return usual;
  for (const char* word : {"1", "on", "yes", "true"}) {
    if (strcasecmp(value, word) == 0) return true;
  }
  for (const char* word : {"0", "off", "no", "false"}) {
    if (strcasecmp(value, word) == 0) return false;
  }
  say("%s must be 0 or 1; it is taken as %d", name, int{usual});
  return usual;
}

std::optional<int64_t> read_count(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  char* end = nullptr;
  const int64_t count = std::strtoll(value, &end, 10);
  if (*end == '\0' && count >= 0) return count;
  say("%s must be a whole number from 0 up; the default is used", name);
  return std::nullopt;
}

void say(const char* pattern, ...) {
  std::array<char, 2048> line{};
  va_list values;
  va_start(values, pattern);
  std::vsnprintf(line.data(), line.size(), pattern, values);
  va_end(values);
  std::fprintf(stderr, "sgemm: %s\n", line.data());
}

}  // namespace sgemm
