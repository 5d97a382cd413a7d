#pragma once

#include <vector>

#include "harness/worker/protocol.h"

// How one product is cut up for several devices, and for one that it does not fit.
namespace sgemm {

// The rows of each device, in proportion to the speeds and in whole `unit`s but for the last. They
// add up to `rows`, and some may be 0.
std::vector<int64_t> share_rows(int64_t rows, const std::vector<double>& speeds, int64_t unit);

// The most elements that a panel of one matrix may have, so that all that a device holds at once is
// within `memory_bytes`.
int64_t panel_room(const DeviceInfo& device, int64_t memory_bytes);

// Covers `rows` rows of each product from `first_row` on, with panels that are within `room` and
// that are cut at multiples of `unit`. They have no launches yet. Throws InputError if there would
// be too many.
std::vector<Panel> cut_into_panels(const Shape& whole, int64_t first_row, int64_t rows,
                                   int64_t room, int64_t unit);

}  // namespace sgemm
