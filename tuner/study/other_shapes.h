#pragma once

#include "harness/trial/kernel_executor.h"
#include "study/records.h"

// Small shapes that tell whether a configuration copes with all the sizes that the original does.

namespace sgemm {

// Finds the shapes that mark out what the kernel can do: ragged ones, the least multiple that it
// needs of each size, and the greatest length that it takes. `constants` are the kernel's own,
// which those often are. The roundest shape comes first.
Coverage survey_shapes(KernelExecutor& executor, const Trial& trial, const Variables& constants);

// The same for the shapes that another kernel's survey found.
Coverage repeat_survey(KernelExecutor& executor, const Trial& trial, const Coverage& other);

// Puts the shape before a message.
std::string on_other_shape(const Shape& shape, const std::string& message);

}  // namespace sgemm
