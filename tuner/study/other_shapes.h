#pragma once

#include "study/records.h"
#include "trial/row.h"

// Small shapes that tell whether a configuration copes with all the sizes that the original does.

namespace sgemm {

// Checks the row on small integers. A fault becomes the row's status.
void check_on(Row& row, const Shape& shape, const DeviceInfo& device);

// Tries ragged shapes, and odd multiples of the likely tiles and of `constants`; the roundest comes
// first. The row must have begun; its status means nothing afterwards.
Coverage survey_shapes(Row& row, const Variables& constants, const DeviceInfo& device);

// Puts the shape before a message.
std::string on_other_shape(const Shape& shape, const std::string& message);

}  // namespace sgemm
