#pragma once

#include "harness/trial/kernel_executor.h"
#include "study/records.h"

// Small shapes that tell whether a configuration copes with all the sizes that the original does.
// Each function needs a row that has begun.

namespace sgemm {

// Finds the shapes that mark out what the kernel can do: ragged ones, the least multiple that it
// needs of each size, and the greatest length that it takes. `constants` are the kernel's own,
// which those often are. The roundest shape comes first. The row's status means nothing afterwards.
Coverage survey_shapes(Row& row, const Variables& constants);

// The same for the shapes that another kernel's survey found.
Coverage repeat_survey(Row& row, const Coverage& other);

// Puts the shape before a message.
std::string on_other_shape(const Shape& shape, const std::string& message);

}  // namespace sgemm
