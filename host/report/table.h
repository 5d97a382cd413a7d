#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

// Aligned columns of text that is safe for a terminal. The first row is the header.
// The first `text_columns` are aligned left and the rest right.
std::string format_table(std::vector<std::vector<std::string>> rows, size_t text_columns);

// Leaves out those that have only a heading.
std::vector<std::vector<std::string>> without_empty_columns(
    std::vector<std::vector<std::string>> rows);

// At least `digits` significant digits, and never an exponent; "-" if there is no value.
std::string figure(std::optional<double> value, int digits, std::string_view unit = "");

// "12.5%", or "-".
std::string percentage(std::optional<double> share, int decimals = 1);

// "label: text", or nothing for no text. Later lines are indented, so that a kernel's own text
// cannot pass for ours.
std::string remark(const std::string& label, const std::string& text);

}  // namespace sgemm
