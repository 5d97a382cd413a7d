#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "engine/manifest/manifest.h"
#include "harness/launch/geometry.h"
#include "search/space.h"
#include "target/power_law.h"

namespace sgemm {

// How a kernel's launch follows from its parameters, learnt from the launches that probes found.
class LaunchRule {
 public:
  explicit LaunchRule(const std::vector<Axis>& axes);

  // The configuration must be right under the launch.
  void learn(const Variables& parameters, const Manifest& launch);

  // The smallest work-group that agrees with what is known. 1 while nothing is.
  double fewest_items(const Variables& parameters) const;
  // The work-group by the simplest such rule.
  double likely_items(const Variables& parameters) const;
  std::vector<Pair> likely_local_sizes(const Variables& parameters) const;

  // One launch over the parameters, if the examples leave just one and it gives each of theirs.
  std::optional<Manifest> general_launch() const;

 private:
  using List = std::vector<std::string> Manifest::*;

  std::optional<std::string> generalise(List list, size_t index) const;

  std::vector<std::string> names_;
  std::array<PowerLaws, 2> local_;
  std::vector<std::pair<Variables, Manifest>> examples_;
};

}  // namespace sgemm
