#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "harness/source/source.h"

namespace sgemm {

struct Finding {
  Cause cause = Cause::race;
  std::string text;  // "kernel.cl:11: a data race ...", and then the source's lines
};

struct OclgrindLog {
  std::vector<Finding> findings;  // the first of each cause
  bool gave_up = false;           // it met something that it cannot run, or stopped reporting
};

OclgrindLog parse_oclgrind_log(std::string_view log, const Source& source);

}  // namespace sgemm
