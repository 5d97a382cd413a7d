#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "harness/source/source.h"
#include "harness/verify/mistake.h"

namespace sgemm {

struct Finding {
  Cause cause = Cause::race;
  std::string text;     // "kernel.cl:11: a data race ...", and then the source's lines
  Diagnosis diagnosis;  // it may have a place, though no mistake is known
};

struct OclgrindLog {
  std::vector<Finding> findings;  // the first of each cause, a divergence before all
  bool gave_up = false;           // it met something that it cannot run, or stopped reporting
};

OclgrindLog parse_oclgrind_log(std::string_view log, const Source& source);

}  // namespace sgemm
