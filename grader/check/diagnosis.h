#pragma once

#include "check/launches.h"
#include "check/record.h"
#include "harness/races/oclgrind_log.h"

// Why a kernel fails, in words for a student. None of it changes a score, but for the multiple.

namespace sgemm::grader {

// For a kernel that raced on some shape.
std::string cause_of_race(const Record& record);

// For a kernel that is right on its regular shape: the least number whose multiples it is right on.
int64_t least_multiple(Checker& checker, Launches& launches);

// Gives the record its picture, and the likely causes of the flaws and of the first failure.
void explain_failures(std::vector<Outcome> failures, const std::vector<Cause>& flaws,
                      Record& record);

// The same for a kernel alone, with more runs, and with its smallest failing shape.
void diagnose(Checker& checker, Launches& launches, std::vector<Outcome> failures,
              const std::vector<Cause>& flaws, Record& record);

}  // namespace sgemm::grader
