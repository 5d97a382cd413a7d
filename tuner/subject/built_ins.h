#pragma once

#include <string>

#include "trial/trial.h"

namespace sgemm {

// `fast` or `clblast`: their winners are stored as tunings, and not written as a file.
bool is_library_name(const std::string& kernel);

struct BuiltIn {
  Engine engine = Engine::library;
  Manifest manifest;
  Variables values;  // that it is shipped with; empty for CLBlast, which keeps its own
  std::string code_identity;
  std::vector<Variables> starts;
};

BuiltIn describe_built_in(const std::string& kernel, const DeviceInfo& device, const Shape& shape);

}  // namespace sgemm
