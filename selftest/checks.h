#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/trial/trial.h"

namespace sgemm::selftest {

// Thrown by a check that this machine has no means to run.
struct NotRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Check {
  std::string group;
  std::string name;
  // Returns if the check passes, with any remark. Any other exception than NotRun fails it.
  std::function<std::string()> run;
};

// `readable` is as in a Confinement.
std::vector<Check> all_checks(const Settings& settings, const std::vector<std::string>& readable);

}  // namespace sgemm::selftest
