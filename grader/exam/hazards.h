#pragma once

#include "exam/launches.h"
#include "exam/simulator.h"

namespace sgemm::grader {

// Simulates a few tiles of a multiple of the kernel's tile, and then of each kind of ragged shape
// in the record, and marks what is found. Returns the flaws.
std::vector<Flaw> look_for_hazards(Simulator& simulator, Checker& checker, Launches& launches,
                                   Record& record);

// Adds what is new in it to `flaws` and to the record.
void note_simulation(const Simulation& simulation, const Shape& shape, std::vector<Flaw>& flaws,
                     Record& record);

// For what was found on a sample with the shape's edges.
void blame(ShapeRecord& shape, const std::vector<Finding>& findings, const Shape& sample);

// Whether nothing is found under a launch that the record does not hold.
bool seems_safe(Simulator& simulator, Checker& checker, const Launches& launches,
                const Launch& launch);

}  // namespace sgemm::grader
