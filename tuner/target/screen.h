#pragma once

#include <map>
#include <string>

#include "target/launch_rule.h"
#include "target/target.h"

namespace sgemm {

// Finds, without compiling, the configurations that break a constraint or a limit of the device.
class Screen {
 public:
  // The target and the rule must outlive it. `entry` is the kernel function, if it is known.
  Screen(const TuningTarget& target, const LaunchRule& rule, DeviceInfo device, const Shape& shape,
         std::string entry);

  // Empty for a configuration that is worth compiling.
  std::string reason_to_drop(const Variables& parameters);
  // Tests only the constraints that the space could not test.
  bool breaks_no_constraint(const Variables& parameters) const;

 private:
  const std::string* broken(const Variables& variables) const;
  Variables variables_of(const std::string& text, const Variables& parameters) const;
  std::string reason_in_source(const Variables& parameters) const;
  std::string group_too_large() const;

  const TuningTarget& target_;
  const LaunchRule& rule_;
  DeviceInfo device_;
  Shape shape_;
  std::string entry_;
  std::vector<std::string> constraints_;
  int64_t most_items_;  // of a work-group
  std::map<Variables, std::string> known_;
};

}  // namespace sgemm
