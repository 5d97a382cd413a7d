#pragma once

#include "harness/trial/trial.h"

namespace sgemm {

// Throws InputError if a matrix has 2^31 elements or more, where int indices would overflow.
void require_indexable(const Shape& shape);

// Throws InputError if the shape is past the memory of the device or of the host.
void require_room(const Shape& shape, const DeviceInfo& device, int64_t host_bytes);

// Whether the device can hold all of it at once.
bool fits_whole(const Shape& shape, const DeviceInfo& device);

// For a shape that goes through in panels. Throws InputError if it is past the host's memory.
void require_host_room(const Shape& shape, int64_t host_bytes);

// Whether so many workers can all keep their copies on the device between turns.
bool all_fit_at_once(const Shape& shape, const DeviceInfo& device, size_t workers);

double build_limit_seconds(const Candidate& candidate, const Settings& settings);

// For one launch. `expected_seconds` comes from a smaller shape, where one has been run.
double launch_limit_seconds(const Candidate& candidate, const Settings& settings,
                            const Shape& shape, std::optional<double> expected_seconds);

// The time of a call on the largest shape so far, which gives later calls their limit.
struct Pace {
  double flops = 0;
  double seconds = 0;

  void note(const Shape& shape, double call_seconds) {
    if (shape.flops() >= flops) *this = {shape.flops(), call_seconds};
  }
  double limit_seconds(const Candidate& candidate, const Settings& settings,
                       const Shape& shape) const;
};

}  // namespace sgemm
