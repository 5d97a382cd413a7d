#include "base/route.h"

#include <vector>

#include "base/strings.h"

namespace sgemm {

std::string Route::name() const {
  if (bits == 0) return "";
  if (bits == kTensorCores) return "fp16x3";
  return used_tensor_cores() ? "mixed" : "fp32";
}

std::string Route::reason() const {
  std::vector<std::string> reasons;
  const auto add = [&](Bit bit, const char* text) {
    if ((bits & bit) != 0) reasons.emplace_back(text);
  };
  add(kNotFinite, "an input is infinite or NaN");
  add(kSubnormal, "an input is subnormal, or nearly so");
  add(kExtremeScale, "the products come near the ends of FP32's range");
  add(kWideRange, "a row of A or a column of B spans more than FP16's range");
  return join(reasons, ", and ");
}

}  // namespace sgemm
