#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "intake/roster/sheet.h"

// Canvas's and Moodle's tables. Their headers are translated, so their structure identifies them.
namespace sgemm::grader {

// Whether the first of these rows is that platform's header.
bool is_canvas_header(std::span<const CsvRow> rows);
bool is_moodle_header(std::span<const CsvRow> rows);

// "HW5" for the header "HW5 (1234)"; nothing for a column that is no assignment.
std::optional<std::string> canvas_assignment(const std::string& header);

// The column of "Participant 123".
size_t moodle_identifiers(const CsvRow& header);

// "123" for "Participant 123", in any language; empty for anything else.
std::string moodle_number(const std::string& identifier);

// The columns that hold only grades or nothing, and are followed by a column of one maximum.
std::vector<size_t> moodle_grade_columns(std::span<const CsvRow> rows);

// The same by the headers, if they are in English.
std::vector<size_t> moodle_grade_columns(const CsvRow& header, std::span<const CsvRow> rows);

// The columns of a Canvas gradebook that say who a student is.
std::set<size_t> canvas_identity_columns(const CsvRow& header);

}  // namespace sgemm::grader
