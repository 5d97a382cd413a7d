#pragma once

#include <string>
#include <string_view>

#include "report/results.h"

namespace sgemm {

// A header, and a row for each kernel on each shape.
std::string results_csv(const Results& results);

// Empty if there is no value.
std::string csv_number(std::optional<double> value);

// Text as a cell that no spreadsheet takes for a formula.
std::string csv_text(std::string_view text);

}  // namespace sgemm
