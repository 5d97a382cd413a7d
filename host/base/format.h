#pragma once

#include <fmt/core.h>

#include <string>

namespace sgemm {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with its engine compiled once. Header-only, it adds 3 s to each file that uses it.
template <class... Values>
std::string formatted(fmt::format_string<Values...> pattern, Values&&... values) {
  return format_arguments(pattern, fmt::make_format_args(values...));
}

}  // namespace sgemm
