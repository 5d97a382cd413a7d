#pragma once

#include "base/progress.h"
#include "selftest/checks.h"

namespace sgemm::selftest {

enum class Verdict { passed, failed, not_run };

struct Result {
  std::string group;
  std::string name;
  Verdict verdict = Verdict::not_run;
  std::string remark;
  double seconds = 0;
};

struct Results {
  std::vector<Result> checks;
  // A check is then still running on a thread of its own, and the process must end without it.
  bool ran_out_of_time = false;

  bool passed() const;
};

// Returns within `seconds`, even if a driver hangs.
Results run_checks(std::vector<Check> checks, double seconds, Progress& progress);

}  // namespace sgemm::selftest
