#pragma once

#include "check/launches.h"
#include "check/record.h"
#include "harness/races/race_check.h"

// What the race check's findings do to a record.

namespace sgemm::grader {

// Checks each of the record's shapes, and marks what is found. Returns the flaws.
std::vector<Cause> look_for_hazards(RaceCheck& races, KernelExecutor& executor, Record& record);

// Lists what went unchecked, for the student and for a person.
void note_gap(const std::string& gap, Record& record);

// Adds what is new in it to `flaws` and to the record.
void note_simulation(const Simulation& simulation, std::vector<Cause>& flaws, Record& record);

// For what was found on a multiple of the tile, which counts against every shape.
void blame_all(Record& record, const Simulation& simulation);

}  // namespace sgemm::grader
