#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/source/source.h"

namespace sgemm {

// After a race between work-groups, C depends on the order in which the device runs them.
enum class Flaw { race, race_between_groups, divergence, overrun, uninitialised };

struct Finding {
  Flaw flaw = Flaw::race;
  std::string text;  // "kernel.cl:11: a data race ...", and then the source's lines
};

struct OclgrindLog {
  std::vector<Finding> findings;  // the first of each flaw
  bool gave_up = false;           // it met something that it cannot run, or stopped reporting
};

OclgrindLog parse_oclgrind_log(std::string_view log, const Source& source);

}  // namespace sgemm
