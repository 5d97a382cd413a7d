#pragma once

#include "base/strings.h"
#include "support/command.h"
#include "support/testing.h"

// By tests/drivers/show_faults.c, which has nothing of sgemm.
inline bool driver_cuts_loops() {
  const auto program = std::filesystem::path(sgemm_program()).replace_filename("show_faults");
  const Finished shown = Command({}, {}, program).wait();
  REQUIRE(shown.code == 0);
  return sgemm::contains(shown.out, "loops: FAULT");
}
