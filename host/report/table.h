#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

using Texts = std::vector<std::string>;
// The first row is the header.
using TextRows = std::vector<Texts>;

// What `text_of`, a function or a member, gives for each item.
template <class Items, class TextOf>
Texts text_of_each(const Items& items, const TextOf& text_of) {
  Texts texts;
  for (const auto& item : items) texts.emplace_back(std::invoke(text_of, item));
  return texts;
}

// Aligned columns of text that is safe for a terminal.
// The first `text_columns` are aligned left and the rest right.
std::string format_table(TextRows rows, size_t text_columns);

// Leaves out the columns that have only a heading.
TextRows without_empty_columns(TextRows rows);

// At least `digits` significant digits, and never an exponent; "-" if there is no value.
std::string figure(std::optional<double> value, int digits, std::string_view unit = "");

// "12.5%", or "-".
std::string percentage(std::optional<double> share, int decimals = 1);

// "label: text", or nothing for no text. Later lines are indented, so that a kernel's own text
// cannot pass for ours.
std::string remark(const std::string& label, const std::string& text);

}  // namespace sgemm
