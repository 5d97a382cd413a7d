#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/device_info.h"
#include "base/shape.h"
#include "engine/manifest/expression.h"

namespace sgemm {

// The parameters that won when a built-in kernel was tuned on one device and shape.
struct Tuning {
  std::string kernel;
  std::string device;
  std::string architecture;
  std::string vendor;
  std::string kind;
  std::string driver;
  Shape shape;
  Variables parameters;
  double median_ms = 0;

  bool operator==(const Tuning&) const = default;
};

Tuning make_tuning(std::string kernel, const DeviceInfo& device, const Shape& shape,
                   Variables parameters, double median_ms);

// Shapes of one class share a tuning: "1024x512", "64-of-512x512-shallow", "4096x4096-tile128x256".
std::string shape_class(const Shape& shape, const DeviceInfo& device);

std::string format_tunings(const std::vector<Tuning>& tunings);
// Throws InputError for text that is not a file of tunings, or is of a later format.
std::vector<Tuning> parse_tunings(std::string_view text);

}  // namespace sgemm
