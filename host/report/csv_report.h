#pragma once

#include "base/json.h"
#include "report/results.h"

namespace sgemm {

// A header, and a row for each kernel on each shape.
std::string results_csv(const Results& results);

// A line from the texts, numbers and nulls of a list or an object.
std::string csv_line(const Json& cells);

// Empty if there is no value.
std::string csv_number(std::optional<double> value);

// Text as a cell that no spreadsheet takes for a formula.
std::string csv_text(std::string_view text);

}  // namespace sgemm
